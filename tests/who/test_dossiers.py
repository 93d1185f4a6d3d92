from hypothesis import given
from hypothesis import strategies as st

from twoears_expert.memory.people import Dossiers

PRINTS = {f"e{number}": 1 << number for number in range(6)}  # every sum tells which were added


@given(st.lists(st.dictionaries(st.sampled_from(list(PRINTS)), st.sampled_from(["p1", "p2"])), max_size=4))
def test_a_print_is_compared_with_the_sum_of_each_persons_others(attributions):
    dossiers = Dossiers[int]()
    for owners in attributions:
        dossiers.update(PRINTS, owners, [])
        for key in PRINTS:
            others = {
                person: sum(PRINTS[one] for one in owners if owners[one] == person and one != key)
                for person in owners.values()
            }
            expected = {person: total for person, total in others.items() if total}
            assert dossiers.to_compare_with(key, dossiers.people()) == expected
