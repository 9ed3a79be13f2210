"""The published counts of other people's files, through the command line."""

import pytest

from episode_studio.saving.copy_as import as_command
from episode_studio.saving.project_file import open_project

PCIC = "pcic_18V_Alarm.csv", "--time start_timestamp --event alarm_id --case device_id"
PDM = "PdM_errors.csv PdM_failures.csv", "--case machineID"
SEPSIS = "sepsis.csv", "--time 'Complete Timestamp' --event Activity --case 'Case ID'"
TDMINER = "tdminer_sample_stream.csv", "--time 2 --event 1"
MARKET = "--time created_at --event event_type --case professional_id_anonymized"


@pytest.fixture
def on(run, data):
    def on(line, names, roles="", folder="logs"):
        paths = (data / folder / name for name in names.split())
        return run(f"{line} {roles} --format json", *paths).json

    return on


@pytest.mark.parametrize(
    ("log", "counts"),
    [
        (PCIC, (34_838, 18, 55)),
        (PDM, (4_680, 9, 100)),
        (SEPSIS, (15_214, 16, 1_050)),
        (
            ("wincc_Alarm_log0.csv", "--time TimeString --event MsgNumber --no-state"),
            (2_301, 34, 1),
        ),
        (("wincc_Alarm_log0.csv", ""), (1_318, 37, 1)),  # two of the 34 numbers have several texts
        (("songbird_spikes.txt", "--time 2 --event 1"), (3_336, 74, 1)),
        (TDMINER, (11_272, 25, 1)),
        (("roadtraffic100traces.xes",), (390, 10, 100)),
        (("a12f0n00.xes.gz",), (6_186, 12, 1_000)),
        (("otto_train.jsonl", "--time events.ts --event events.type --case session"), (862, 3, 20)),
        (("marketplace_event_log.xlsx", MARKET), (19_012, 4, 1_502)),
    ],
)
def test_every_log_loads_gives_a_first_result_and_can_be_handed_over(on, run, data, log, counts):
    facts = on("info", *log)
    assert (facts["events"], facts["types"], facts["cases"]) == counts
    found = on("mine", *log)
    assert found["complete"] and found["episodes"]

    names, *roles = log
    run(f"mine {' '.join(roles)} -o work.episodes", *(data / "logs" / n for n in names.split()))
    copied = as_command(open_project("work.episodes"), "episodes").removeprefix("episode-studio ")
    for line in ("mine work.episodes", copied):
        assert run(f"{line} --format json").json["episodes"] == found["episodes"]


@pytest.mark.parametrize(
    ("log", "settings", "episodes", "total"),
    [
        (PCIC, "-k 60 --min-fr 50", 115, 55_805),
        (PDM, "-k 24h --min-fr 50", 14, 5_680),
        (SEPSIS, "-k 1h --min-fr 100", 174, 60_318),
    ],
)
def test_serial_episodes(on, log, settings, episodes, total):
    rows = on(f"mine {settings} --max-size 6", *log)["episodes"]
    assert (len(rows), sum(row["fr"] for row in rows)) == (episodes, total)


def test_a_count_that_tdminer_published(on):
    line = "count --episode 00 01 02 03 --counting non-overlapped --min-gap 0.004 -k 0.006"
    assert on(line, *TDMINER)["fr"] == 161


def test_head_frequency(on):
    line = "mine --counting head --max-span 5 --min-fr 30"
    rows = on(line, "leviathan_stream.txt.gz", folder="benchmarks")["episodes"]
    assert (len(rows), sum(row["fr"] for row in rows)) == (5_131, 573_674)


def test_sequences_and_their_rules(on):
    rows = on("sequences --min-sup 146", "SIGN.txt.gz", folder="benchmarks")["patterns"]
    assert (len(rows), sum(row["sup"] for row in rows)) == (9_718, 1_864_760)
    line = "sequences --min-sup 146 --rules --min-conf 0.8"
    assert len(on(line, "SIGN.txt.gz", folder="benchmarks")["rules"]) == 5_789
