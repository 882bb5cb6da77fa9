"""topic and qr."""

import io
import sys
from urllib.parse import quote, urlsplit

import click

from a4agent_cli import notice
from a4agent_cli.commands.settings import change
from a4agent_cli.store import config as settings
from a4agent_cli.store.files import write_atomic
from a4agent_cli.store.home import Home

# Two colours that no theme changes, painted as backgrounds where possible, since fonts leave gaps
# between blocks. In the plain drawing, the blocks are the light squares.
ON_WHITE = "\x1b[38;5;16;48;5;231m"
ON_BLACK = "\x1b[38;5;231;48;5;16m"
PAINTED = str.maketrans({"█": f"{ON_WHITE} ", "▀": f"{ON_WHITE}▄", " ": f"{ON_BLACK} ", "▄": f"{ON_BLACK}▄"})


@click.group(invoke_without_command=True)
@click.pass_context
def topic(context: click.Context) -> None:
    """Print the topic. Whoever knows it can approve."""
    if not context.invoked_subcommand:
        click.echo(settings.ensure_topic(context.obj).topic)


@topic.command()
@click.pass_obj
def reset(home: Home) -> None:
    """Replace the topic. The old one loses its power at once."""
    new_topic = settings.new_topic()
    change(home, {"topic": new_topic})
    click.echo(new_topic)
    click.echo("Subscribe the phone again: a4agent qr", err=True)


@click.command()
@click.option("--png", type=click.Path(dir_okay=False), metavar="FILE", help="Save the QR code as a picture.")
@click.pass_obj
def qr(home: Home, png: str | None) -> None:
    """Show how to subscribe a phone."""
    print_subscription(settings.ensure_topic(home), png)


def subscribe_address(config: settings.Config) -> str:
    if config.phone == "ios":  # its app opens no links, so this is the web app's
        return f"{config.server}/{config.topic}"
    server = urlsplit(config.server)
    name = quote(f"a4agent @ {notice.host()}")  # so that a laptop's subscription and a server's differ
    address = f"ntfy://{server.netloc}/{config.topic}?display={name}"
    return f"{address}&secure=false" if server.scheme == "http" else address


def print_subscription(config: settings.Config, png: str | None = None) -> None:
    import segno

    address = subscribe_address(config)
    code = segno.make(address, micro=False)
    if png:
        picture = io.BytesIO()
        code.save(picture, kind="png", scale=10)
        write_atomic(png, picture.getvalue())
        click.echo(f"Saved {png}. It holds the topic, so keep it to yourself.")
    else:
        drawing = io.StringIO()
        code.terminal(drawing, compact=True)
        for line in drawing.getvalue().splitlines():
            click.echo(line.translate(PAINTED) + "\x1b[0m" if sys.stdout.isatty() else line)
    click.echo(f"Address  {address}\nServer   {config.server}\nTopic    {config.topic}\n")
    click.echo("\n".join(_steps(config)))


def _steps(config: settings.Config) -> list[str]:
    is_public = config.server == settings.PUBLIC_SERVER
    if config.phone == "ios":
        steps = [
            "Install ntfy from the App Store, and allow its notifications.",
            "Scan the code with the camera, and copy the topic from the end of the address.",
            "In ntfy tap +, paste the topic"
            + (", and subscribe." if is_public else ", and use the server above."),
        ]
        other = "On Android instead? a4agent config set phone android, then a4agent qr."
    else:
        steps = [
            "Install ntfy from Google Play or F-Droid.",
            "Scan the code with the camera and open the link, or tap + in ntfy and enter the topic.",
            *(
                ["In that topic's menu, open Subscription settings and turn on Instant delivery."]
                if is_public
                else []
            ),
        ]
        other = "On an iPhone instead? a4agent config set phone ios, then a4agent qr."
    if config.token:
        steps.append("Add your login for this server in ntfy's settings.")
    return [*(f"  {letter}. {step}" for letter, step in zip("abcde", steps, strict=False)), other]
