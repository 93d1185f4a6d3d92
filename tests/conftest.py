import pytest
from hypothesis import HealthCheck, Phase, settings
from stage import BEHIND_THE_HEAD

from twoears_expert import listen_to, open_run
from twoears_expert.frontend import _kernels

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],  # shrinking a whole run takes minutes
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def demo_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.run"
    listen_to(BEHIND_THE_HEAD, run=path)
    return path


@pytest.fixture
def demo(demo_path):
    with open_run(demo_path) as run:
        yield run


@pytest.fixture
def pack(tmp_path):
    """Writes files into a pack, given as pack(notes_pl="...")."""

    def write(**files):
        folder = tmp_path / "ward"
        folder.mkdir(exist_ok=True)
        for name, text in files.items():
            (folder / ".".join(name.rsplit("_", 1))).write_text(text, encoding="utf-8")
        return folder

    return write


@pytest.fixture(params=_kernels.instruction_sets())
def every_instruction_set(request):
    _kernels.use(request.param)
    yield
    _kernels.use(_kernels.instruction_sets()[0])
