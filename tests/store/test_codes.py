"""The short codes of sessions."""

from a4agent_cli.store import codes


def test_a_session_that_goes_on_ending_keeps_its_code_among_any_number_of_others(home):
    code = codes.for_session(home, "ours")
    for number in range(2 * codes.KEPT):
        assert codes.for_session(home, f"other-{number}") != code
        if number % 30 == 0:
            assert codes.for_session(home, "ours") == code
    assert len(codes.of_sessions(home)) == codes.KEPT
