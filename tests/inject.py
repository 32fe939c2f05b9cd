"""Runs the command line with a fault at the Nth change that it makes: `inject.py KIND N ARGUMENTS...`.

It prints `injected` on stderr when it gets that far.
"""

import errno
import os
import signal
import sys

from ptorefactor.cli import main

kind, countdown = sys.argv.pop(1), int(sys.argv.pop(1))
EVENTS = {"os.mkdir", "os.remove", "os.rmdir", "os.rename", "os.symlink", "os.chmod"}


def is_change(event, arguments):
    if event == "subprocess.Popen":
        return bool({"update-index", "add"} & set(arguments[1]))
    is_write = event in EVENTS or (event == "open" and "w" in (arguments[1] or ""))
    return is_write and not any(each in str(arguments[0]) for each in ("/cache", "__pycache__"))


def hook(event, arguments):
    global countdown
    if not is_change(event, arguments):
        return
    countdown -= 1
    if countdown == 0 or (countdown < 0 and kind == "stays-full"):
        print("injected", file=sys.stderr, flush=True)
        if kind == "SIGKILL":
            os.kill(os.getpid(), signal.SIGKILL)
        raise KeyboardInterrupt if kind == "Ctrl-C" else OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


sys.addaudithook(hook)
main()
