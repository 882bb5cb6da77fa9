"""Text about a session, masked with all that its folder and this process's environment give away."""

from a4agent_cli.events import Session
from a4agent_cli.notice.masking import Masker
from a4agent_cli.notice.text import masked_line


def masker_for(session: Session) -> Masker:
    return Masker((session.root, session.cwd))


def line_about(session: Session, text: str, room: int) -> str:
    return masked_line(masker_for(session), text, room)


def with_masked_titles(session: Session) -> Session:
    masker = masker_for(session)
    return session._replace(title=masker.mask(session.title), name=masker.mask(session.name))
