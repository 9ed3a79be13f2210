"""A long run of the random user.

python -m tests.benchmarks.monkey [ACTIONS [SEED]]
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from episode_studio.gui.app.session import collecting_on_gui_thread
from tests.gui.monkey import run_monkey


def main(actions=5_000, seed=0):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication(["monkey"])
    application.setOrganizationName("episode-studio")
    with TemporaryDirectory() as folder, collecting_on_gui_thread():
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        faults = run_monkey(actions, seed, Path(folder))
    for fault in {fault.splitlines()[-1]: fault for fault in reversed(faults)}.values():
        print(fault)
    print(f"{actions:,} actions with seed {seed}: {len(faults)} faults")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
