"""The published figures, which independent implementations agree on."""

import pytest

import episode_studio as es
from episode_studio.mining.mine import mine
from episode_studio.mining.queries.asking import ask
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality, Search

PCIC = {"time": "start_timestamp", "event": "alarm_id", "case": "device_id"}
PDM_LINKS = {
    ("error1", "comp1"): 184,
    ("error2", "comp2"): 256,
    ("error3", "comp2"): 256,
    ("error4", "comp3"): 128,
    ("error5", "comp4"): 176,
}


def counts(found):
    return {tuple(events): fr for events, fr in found.to_frame().select("events", "fr").rows()}


@pytest.fixture
def pdm(data):
    return es.load([data / "logs/PdM_errors.csv", data / "logs/PdM_failures.csv"])


def test_pcic(data):
    log = es.load(data / "logs/pcic_18V_Alarm.csv", **PCIC)
    found = counts(es.mine(log, k=60, min_fr=50, max_size=6))
    assert (len(found), sum(found.values())) == (115, 55_805)


def test_sepsis(data):
    found = counts(es.mine(data / "logs/sepsis.csv", k="1h", min_fr=100, max_size=6))
    assert (len(found), sum(found.values())) == (174, 60_318)
    assert found["ER Registration", "ER Triage", "ER Sepsis Triage"] == 975


def test_pdm(pdm):
    found = counts(es.mine(pdm, k="24h", min_fr=50, max_size=6))
    assert (len(found), sum(found.values())) == (14, 5_680)
    assert PDM_LINKS.items() <= found.items()


def test_two_errors_together_always_precede_the_failure(pdm):
    result = mine(pdm.events, Search(k="24h", min_fr=50))
    answer = ask(result, Quality(), Pattern("serial", (("error2", "error3"), ("comp2",))))
    assert len(answer.occurrences) == 256
    assert "in 256 of 256 times (100%)." in answer.sentence


def test_being_followed_is_told_from_being_counted(data):
    log = es.load(data / "logs/pcic_18V_Alarm.csv", **PCIC).events
    result = mine(log, Search(k="150", min_fr=300, max_size=2))
    said = ask(result, Quality(), Pattern.of("serial", ["14", "10"])).sentence
    assert "in 640 of 2,541 times (25%). With no event used twice, fr is 387 (conf 15%)." in said


@pytest.mark.parametrize("significant", [False, True])
def test_the_pdm_links_show_without_any_setting(pdm, significant):
    assert PDM_LINKS.items() <= counts(es.mine(pdm, significant=significant)).items()


@pytest.mark.parametrize(
    ("min_gap", "k", "episode", "fr"),
    [
        ("0.004", "0.006", "00 01", 273),
        ("0.004", "0.006", "01 02", 469),
        ("0.004", "0.006", "02 03", 618),
        ("0.004", "0.006", "00 01 02", 193),
        ("0.004", "0.006", "01 02 03", 351),
        ("0.004", "0.006", "00 01 02 03", 161),
        ("0.009", "0.011", "00 02", 193),
        ("0.009", "0.011", "01 03", 357),
    ],
)
def test_tdminer(data, min_gap, k, episode, fr):
    log = es.load(data / "logs/tdminer_sample_stream.csv", time="2", event="1")
    options = {"counting": "non-overlapped", "min_gap": min_gap, "k": k}
    assert es.count(log, episode, **options).fr == fr
    assert counts(es.mine(log, min_fr=150, **options))[tuple(episode.split())] == fr


def test_leviathan(data):
    log = es.load(data / "benchmarks/leviathan_stream.txt.gz")
    options = {"counting": "head", "max_span": 5, "min_fr": 30}
    found = counts(es.mine(log, **options))
    assert (len(found), sum(found.values())) == (5_131, 573_674)
    assert len(es.mine(log, maximal=True, **options)) == 3_631


@pytest.mark.parametrize(
    ("name", "min_sup", "patterns", "supports", "rules"),
    [
        ("SIGN", 146, 9_718, 1_864_760, (14_070, 5_789)),
        ("SIGN", 58, 232_725, 18_979_188, (344_241, 146_503)),
        ("BMS1", 37, 207_168, 8_368_221, (616_374, 411_772)),
        ("kosarak10k", 15, 272_937, 4_565_950, (1_483_588, 1_236_508)),
        ("MSNBC", 477, 17_954, 16_139_202, (8_656, 513)),
        ("OnlineRetailII", 450, 13_839, 7_571_101, (8_229, 5_046)),
    ],
)
def test_sequence_benchmarks(data, name, min_sup, patterns, supports, rules):
    log = es.load(data / f"benchmarks/{name}.txt.gz")
    frame = es.mine_sequences(log, min_sup=min_sup).to_frame()
    assert (len(frame), frame["sup"].sum()) == (patterns, supports)
    found = [es.mine_sequences(log, min_sup=min_sup, rules=True, min_conf=c) for c in (0.5, 0.8)]
    assert tuple(map(len, found)) == rules


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("pcic_18V_Alarm.csv", {}),
        ("sepsis.csv", {}),
        ("wincc_Alarm_log0.csv", {"time": "TimeString", "event": "MsgNumber"}),
        ("songbird_spikes.txt", {}),
        ("tdminer_sample_stream.csv", {}),
        ("roadtraffic100traces.xes", {}),
        ("a12f0n00.xes.gz", {}),
        ("otto_train.jsonl", {}),
        ("marketplace_event_log.xlsx", {}),
    ],
)
def test_a_first_screen_is_browsable(data, name, options):
    found = es.mine(es.load(data / "logs" / name, **options))
    assert found.complete
    assert 10 <= sum(len(events) > 1 for events in counts(found)) <= 1000
