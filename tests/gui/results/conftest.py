import pytest


@pytest.fixture
def shown(qtbot, state, settle):
    """`shown(View)` gives that view of the state on screen, as large as in a small window."""

    views = []  # qtbot's own references are weak

    def show(view_class, width=620, height=330):
        view = view_class(state)
        qtbot.addWidget(view)
        views.append(view)
        view.resize(width, height)
        view.show()
        view.activateWindow()
        settle()
        return view

    return show
