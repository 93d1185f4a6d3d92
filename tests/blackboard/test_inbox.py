from hypothesis import given
from hypothesis import strategies as st

from twoears_expert.blackboard import Blackboard, Fact, FactType, Pattern
from twoears_expert.blackboard.board import ASSUMED

FACTS = [Fact("p", (number,)) for number in range(2)]
PRODUCERS = ["reader", "other", ASSUMED]
deeds = st.tuples(
    st.sampled_from(["post", "post", "withdraw", "hide", "show", "look"]),
    st.sampled_from(PRODUCERS),
    st.sampled_from(FACTS),
)


@given(st.lists(deeds, max_size=25))
def test_a_reader_that_follows_its_inbox_knows_what_others_give(history):
    board = Blackboard({"p": FactType("p", ("x",), "event", "")})
    inbox, known, offers, hidden = board.subscribe(["p"], besides="reader"), {}, set(), None
    for deed, producer, fact in [*history, ("look", "", None)]:
        if deed in ("post", "withdraw"):
            getattr(board, deed)(producer, fact)
            (offers.add if deed == "post" else offers.discard)((producer, fact))
        elif deed in ("hide", "show"):
            hidden = fact if deed == "hide" else None
            board.hide([Pattern(*hidden)] if hidden else [])
        else:
            known |= inbox.take()
            visible = {(who, fact) for who, fact in offers if fact != hidden or who == ASSUMED}
            assert set(board.current) == {fact for _, fact in visible}
            assert {fact for fact in known if known[fact]} == {
                fact for who, fact in visible if who != "reader"
            }
