import gc
import sys


def main() -> None:
    gc.set_threshold(100_000)  # start-up makes no garbage, and looking for some is a twentieth of it
    # Importing click costs more than a whole hook, so hooks never get that far.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from a4agent_cli import hook

        hook.main(sys.argv[2:])
    elif sys.argv[1:2] == ["background"] and len(sys.argv) == 3:  # started by a hook where no daemon runs
        from a4agent_cli.daemon import background

        background.main(sys.argv[2])
    else:
        from a4agent_cli import commands

        commands.main()


if __name__ == "__main__":
    main()
