from episode_studio.gui.importing.banner import Banner
from episode_studio.reading.problems import Candidate


def test_long_titles_fit_their_buttons(qtbot):
    banner = Banner()
    qtbot.addWidget(banner)
    banner.resize(1148, 160)
    title = "description + shot for each game, by row order"
    banner.say("Which?", candidates=[Candidate(title, "80 types", {})] * 5)
    qtbot.waitExposed(banner)
    for button in banner.buttons:
        assert button.text().split() == title.split()
        assert button.sizeHint().width() <= button.width()
