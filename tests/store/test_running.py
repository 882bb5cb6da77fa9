"""A task's last hook may run just as the task ends. It must still know that it is part of one."""

import threading

import psutil

from a4agent_cli.store import running


def test_a_task_that_ends_while_a_hook_looks_at_it_still_counts(home, monkeypatch):
    token = running.begin(home, 7)

    def has_just_exited(pid):
        running.end(home, token)
        return False

    monkeypatch.setattr(psutil, "pid_exists", has_just_exited)
    assert running.number_of(home, token) == 7


def test_a_task_whose_runner_was_killed_does_not(home, monkeypatch):
    token = running.begin(home, 7)
    monkeypatch.setattr(psutil, "pid_exists", lambda pid: False)
    assert running.number_of(home, token) == 0


def test_a_hooks_note_does_not_undo_the_end(home, monkeypatch):
    token = running.begin(home, 7)
    ending = threading.Thread(target=running.end, args=(home, token))
    write = running._write

    def write_late(*args):
        monkeypatch.setattr(running, "_write", write)
        ending.start()
        ending.join(0.2)
        write(*args)

    monkeypatch.setattr(running, "_write", write_late)
    running.note(home, token, session="its id")
    ending.join()

    monkeypatch.setattr(psutil, "pid_exists", lambda pid: False)
    assert running.number_of(home, token) == 7
