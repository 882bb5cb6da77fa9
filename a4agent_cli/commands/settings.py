"""mode and config."""

import json

import click

from a4agent_cli.commands import console
from a4agent_cli.notice.masking import MASK, mask_login
from a4agent_cli.records import Json
from a4agent_cli.store import config as settings
from a4agent_cli.store import grants
from a4agent_cli.store.home import Home

MODE_MEANINGS = {
    "home": "requests stay in the terminal; only endings reach the phone",
    "out": "requests go to the phone at once",
    "auto": "requests go to the phone when you are away",
}


def _complete_key(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [key for key in settings.SETTINGS if key.startswith(start)]


key_argument = click.argument("key", shell_complete=_complete_key)


@click.command()
@click.argument("mode", type=click.Choice(settings.MODES), required=False)
@click.pass_obj
def mode(home: Home, mode: str | None) -> None:
    """Show or set when requests go to the phone.

    \b
    home  never; this also releases every waiting hook
    out   at once
    auto  when you are away
    """
    if mode:
        change(home, {"hook.mode": mode})
        click.echo(f"{mode}: {MODE_MEANINGS[mode]}")
    else:
        click.echo(settings.load(home).mode)


@click.group(invoke_without_command=True)
@console.json_option
@click.pass_context
def config(context: click.Context, as_json: bool) -> None:
    """Show or change settings."""
    if not context.invoked_subcommand:
        context.invoke(list_settings, as_json=as_json)


@config.command("list")
@console.json_option
@click.pass_obj
def list_settings(home: Home, as_json: bool) -> None:
    """Show every setting, with the token hidden."""
    current = settings.load(home)
    values = {key: _shown(current, key) for key in settings.SETTINGS}
    if as_json:
        console.print_json(values)
    else:
        console.print_table(
            [(key, _spelled(value), settings.SETTINGS[key].meaning) for key, value in values.items()]
        )


@config.command()
@key_argument
@click.pass_obj
def get(home: Home, key: str) -> None:
    """Print the value in force."""
    click.echo(_spelled(_shown(settings.load(home), key)))


@config.command("set", context_settings=console.TAKES_TEXT)
@key_argument
@click.argument("value")
@click.pass_obj
def set_value(home: Home, key: str, value: str) -> None:
    """Set a key. A VALUE of - is read from stdin."""
    setting = settings.setting(key)
    parsed = setting.parse(console.read_secret(key) if value == "-" else value)
    change(home, {key: parsed})
    if key == "enabled" and parsed:
        settings.ensure_topic(home)
    click.echo(f"{key} = {_spelled(_shown(settings.load(home), key))}")


@config.command()
@key_argument
@click.pass_obj
def unset(home: Home, key: str) -> None:
    """Return a key to its default."""
    settings.change(home, {settings.setting(key).key: None})
    click.echo(f"{key} has its default again")


@config.command()
@click.pass_obj
def path(home: Home) -> None:
    """Print where the settings are kept."""
    click.echo(home.file(settings.FILE))


def change(home: Home, changes: Json) -> None:
    """Change settings, and take back what `Approve for session` has allowed where they call for that."""
    settings.change(home, changes)
    if changes.get("hook.mode") == "home" or "topic" in changes:
        grants.revoke(home)


def _shown(current: settings.Config, key: str) -> object:
    if (value := current.get(key)) == "":
        return None
    if key == "token":
        return MASK
    return mask_login(value) if key == "proxy" else value


def _spelled(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)
