"""The dialogs that open a log and prepare it."""

from episode_studio.gui.importing.import_dialog import ImportDialog
from episode_studio.gui.importing.preparation_dialog import PreparationDialog

__all__ = ["ImportDialog", "PreparationDialog"]
