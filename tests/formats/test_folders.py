from twoears_expert.formats.folders import subfolders, visible_files


def test_only_what_is_visible_below_the_folder_counts(tmp_path):
    folder = tmp_path / ".hidden itself"
    for name in ("b.WAV", "a.wav/c.wav", "a.wav/._c.wav", ".trash/d.wav", "e.txt"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    assert visible_files(folder, [".wav"]) == [folder / "a.wav/c.wav", folder / "b.WAV"]
    assert subfolders(folder) == [folder / "a.wav"]
