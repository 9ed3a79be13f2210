"""What a column's name and its cells suggest, before anything is parsed."""

import re
from functools import lru_cache
from typing import Literal

from episode_studio.events.clock import unit_called
from episode_studio.reading.times.date_spellings import MONTH_CALLED, WEEKDAYS

Look = Literal["blank", "number", "time", "text"]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _weights(words_by_weight: dict[int, str]) -> dict[str, int]:
    return {word: weight for weight, words in words_by_weight.items() for word in words.split()}


# How strongly a word in a column's name points to each role.
TIME_WORDS = _weights(
    {
        5: "time timestamp datetime ts timestamps times zeit zeitstempel zeitpunkt uhrzeit tijd "
        "temps horodatage heure tiempo hora tempo czas время 时间 時間 時刻 日時",
        4: "date t when epoch datum fecha occurred onset дата 日期 日付 stamp tstamp",
        3: "at created start started logged seconds sec secs ms millis milliseconds tick ticks "
        "elapsed clock utc minutes hours days",
        2: "day hour minute second step frame position pos seq year week month offset minuto "
        "segundo minuten sekunde sekunden",
    }
)
EVENT_WORDS = _weights(
    {
        6: "event events activity activities label ereignis aktivität événement evento eventos "
        "activité actividad activiteit atividade attività gebeurtenis händelse zdarzenie событие "
        "事件 イベント 이벤트",
        5: "action alarm alert error failure fault concept neuron task operation template problem "
        "eventtype eventname symbol behavior behaviour aktion meldung meldetext störung fehler "
        "alarme défaut panne acción accion alarma falla ação acao falha azione allarme guasto "
        "storing действие авария ошибка 报警 告警 故障 操作 アラーム 異常 알람",
        4: "type item items kind code signal icd",
        3: "name message msg category page tag state status step diagnosis product command unit "
        "drug medication procedure cause reason grund ursache causa causale motivo mensaje "
        "mensagem messaggio melding komunikat сообщение 消息 メッセージ",
        2: "description text class component level cluster clusters sensor channel url uri path "
        "method new query request result outcome",
    }
)
CASE_WORDS = _weights(
    {
        6: "case trace session fall caso sitzung sesión sessão sessione сессия 会话",
        5: "sequence patient machine device visit trial subject encounter sid maschine gerät "
        "máquina maquina macchina maszyna станок 设备 設備 설비 "
        "paciente paziente пациент 患者 환자",
        4: "user customer client visitor ticket order incident account vehicle asset equipment "
        "turbine student participant vin benutzer kunde auftrag anlage utilisateur commande "
        "équipement equipamento usuario "
        "usuário cliente pedido vehículo veículo veiculo utente ordine gebruiker klant "
        "пользователь заказ оборудование 用户 订单 ユーザー",
        3: "host hostname node station recording observation run game match period half "
        "line linie ligne línea linea spiel partido partida",
    }
)
END_WORDS = _words(
    "end ended ends stop stopped finish finished complete completed completion off offset until "
    "out reset cleared closed resolved ende bis gegangen fin fine fim eind einde koniec "
    "конец окончание 结束 恢复 終了 復旧 종료"
)
DURATION_WORDS = _words(
    "duration dur downtime dauer durée duración duração durata duur длительность 时长"
)
STATE_WORDS = _words("state status lifecycle transition zustand état estado stato состояние 状态")
# Words that make a column something else: `end_time`, `error_count`, `user_agent`.
OTHER_WORDS = _words(
    "end ended stop finish finished duration birth updated modified due zone timezone count total "
    "amount price value age agent cost score size length delta diff response reply variant spent "
    "reaction dwell wait taken latency resource severity priority version ack acked acknowledged "
    "quittiert ingested distance delay speed weight height temperature"
)
# Who did it, where, and what was before: these go with an event, but do not name it.
CIRCUMSTANCE_WORDS = _words(
    "operator operatore operador opérateur bediener assignee author owner player from old previous "
    "first last surname area site region country city district neighborhood neighbourhood center "
    "centre clinic airport"
)
PERSON_WORDS = _words("age sex gender")
REMARK_WORDS = _words("comment comments note notes remark remarks")
# What describes a row, and so never names its case.
ATTRIBUTE_WORDS = (
    OTHER_WORDS | REMARK_WORDS | STATE_WORDS | _words("type kind class category group level")
)
ID_WORDS = _words("id uid uuid guid no nr num number nummer key index idx")
KNOWN_WORDS = END_WORDS.union(TIME_WORDS, EVENT_WORDS, CASE_WORDS, DURATION_WORDS, OTHER_WORDS)

MISSING = frozenset({"", "-", ".", "NA", "N/A", "n/a", "NaN", "nan", "None", "null", "NULL"})
LEVELS = _words(
    "trace debug verbose info information notice warn warning err error severe fatal crit critical "
    "low medium high minor major true false yes no ok success failure failed stdout stderr"
)

_TELLING = {*CASE_WORDS, *EVENT_WORDS} - {"name", "code"}
_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+")
_THINGS = "|".join(EVENT_WORDS | CASE_WORDS)
# As databases, and some languages, join words: `itemid`, `labresultoffset`, `Auftragsnummer`.
_GLUED = re.compile(
    f"^({_THINGS})(?:[a-z]{{4,}}|[ns])?(id|nr|nummer)$|^(id)({_THINGS})$|^([a-z]+)(offset|nummer)$"
    "|^(t)(start|stop|end)$"
    "|^(u|chart|event|log|start|end|stop|create|admit|[a-z]+(?=time|zeit))(time|date|zeit)$"
    f"|({'|'.join(word for word in sorted(KNOWN_WORDS) if word > chr(0x3000))})"
)
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?([mnuµ]?s|sec|min|h)?")
_TIME = re.compile(
    r"\d:\d\d|^\d\d?(h\d\d| ?[apAP][mM])$|\d[-/.年]\d\d?[-/.月]\d|\d{8}T\d{4}|^\d{4}-\d\d$"
)
_WORDS_IN_TIMES = re.compile(
    f"({WEEKDAYS.lower()}).*"
    r"|.|[ap]m|st|nd|rd|th|at|of|de|um|uhr|days?|utc|gmt|.{1,3}[tz]"
    r"|[上下]午|午[前後]|오[전후]"
)


@lru_cache(4096)
def words_of(name: str) -> tuple[str, ...]:
    """`machineID`, `Machine_id` and `machineid` all give machine, id."""
    words = (word.lower() for word in _WORD.findall(name))
    parted = (w if w in KNOWN_WORDS else " ".join(filter(None, _GLUED.split(w))) for w in words)
    return tuple(" ".join(parted).split())


def weight_of(name: str, weights: dict[str, int]) -> int:
    return max((weights.get(word, 0) for word in words_of(name)), default=0)


def names_a_role(name: str) -> bool:
    is_short = len(words_of(name)) <= 4
    return is_short and any(weight_of(name, each) for each in (TIME_WORDS, EVENT_WORDS, CASE_WORDS))


class Heading:
    """A column's heading, with the weight by which it points to each role."""

    def __init__(self, heading: str) -> None:
        self.heading, self.words = heading, set(words_of(heading))
        words = self.words - {"name"} or self.words  # `clinic name` is the name of a clinic
        weight = max((EVENT_WORDS.get(word, 0) for word in words), default=0)
        self.time_hint = weight_of(heading, TIME_WORDS)
        self.is_called_time = self.time_hint >= 4 and len(self.words) == 1
        self.is_plainly_event = (weight == 6 or "concept" in words) and len(words) == 1
        self.is_plainly_case = "case" in words and words <= {"case", "id", "concept"}
        # The last telling word decides: `order_status` is a status, and `user_name` a user.
        last = next((word for word in reversed(words_of(heading)) if word in _TELLING), "")
        is_about_cases = last in CASE_WORDS or self.is_plainly_case
        self.case_hint = weight_of(heading, CASE_WORDS) * is_about_cases
        weight = min(weight, 3) if words & STATE_WORDS else weight  # `alarm state` is a state
        self.event_hint = 0 if is_about_cases or words & {"index", "idx", "count"} else weight


def names_a_duration(name: str) -> bool:
    """As `Alarm duration (s)` does, but not `Phase duration`."""
    rest = {word for word in words_of(name) if not unit_called(word)} - {*EVENT_WORDS, "in"}
    return len(rest) == 1 and rest <= DURATION_WORDS


@lru_cache(4096)
def look_of(cell: str) -> Look:
    cell = cell.strip()
    if not cell:
        return "blank"
    if len(cell) > 80:
        return "text"
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[\dZ])(\[.*\]| \(.*\))$", "", cell).lower())
    others = [word for word in words if word not in MONTH_CALLED]
    has_month = len(others) < len(words) and any(letter.isdigit() for letter in cell)
    if (has_month or _TIME.search(cell)) and all(map(_WORDS_IN_TIMES.fullmatch, others)):
        return "time"
    return "number" if _NUMBER.fullmatch(cell) else "text"
