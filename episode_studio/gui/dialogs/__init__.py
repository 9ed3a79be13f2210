"""The dialogs of the window. None of them blocks: each is opened, and answers by a signal."""
