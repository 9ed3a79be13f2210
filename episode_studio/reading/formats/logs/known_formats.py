"""The logs of well-known programs."""

from collections.abc import Iterator

from episode_studio.reading.formats.logs.line_format import LineFormat

REQUEST = r'\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) +"?((?:/|https?://)[^ "?]*)'
_MYSQL_COMMANDS = "Connect|Quit|Query|Init DB|Prepare|Execute|Close stmt|Reset stmt|Field List|Ping"
JAVA_LEVEL = "SEVERE|WARNING|INFO|CONFIG|FINE[A-Z]*"
# The first further line that is neither a comment nor, as in MySQL's logs, a setting.
MESSAGE_BELOW = (
    r"\n(?:(?:#.*|use \S+;|SET .*=[0-9]{10};)\n)*\s*"
    rf"(?:(?P<level>{JAVA_LEVEL}): )?(?P<message>.*)"
)


def standard_formats(time: str) -> Iterator[LineFormat]:
    """Those whose fields mean more than their look can tell."""
    yield LineFormat(  # web servers
        rf"^((?:[^ ]+ )??)(?P<client>[^ ]+)( [^ ]+ )(?P<user>[^ ]+)( \[)(?P<time>{time})"
        r'(\] "?)(?P<message>(?:[^"\\]|\\.)*)(?:(" )(?P<status>[0-9]{3}))?',
        is_web=True,
    )
    yield LineFormat(  # syslog by RFC 5424
        r"^(<[0-9]+>[0-9] )(?P<time>[^ ]+)( )(?P<host>[^ ]+)( )(?P<source>[^ ]+)( )"
        r"(?P<process>[^ ]+)( [^ ]+ (?:-|(?:\[[^\]]*\])+) ?)(?P<message>.*)"
    )
    yield LineFormat(  # Linux's auditd
        r"^(?:(node=)(?P<host>[^ ]+)( ))?(type=)(?P<type>[^ ]+)( msg=audit\()(?P<time>[^)]+)(:)"
        r"(?P<serial>[0-9]+)(\) ?: *)(?P<message>.*)",
        event="type",
    )
    yield LineFormat(  # candump
        r"^( *\()(?P<time>[^)]+)(\) +)(?P<bus>[^ ]+)( +(?:[RT]X [-BE ]{3} +)?)"
        r"(?P<id>[0-9A-F]{3,8})(#+| +\[[0-9]+\] *)(?P<message>.*)",
        event="id",
    )
    yield LineFormat(  # Vector's CAN traces (ASC)
        r"^( *)(?P<time>[0-9]+\.[0-9]+)( +)(?P<bus>[0-9]+)( +)(?P<id>[0-9A-F]+x?)( +[RT]x +)"
        r"(?P<message>.*)",
        event="id",
    )
    yield LineFormat(  # MySQL's slow queries
        r"^(# )(?:(Time: )(?P<time>[^#]*[^# ])|(User@Host: ))(?P<message>.*)",
        has_message_below=True,
        omits_same_time=True,
    )
    yield LineFormat(  # MySQL's general log
        r"^(?P<time>[0-9][^\t]*)?(\t\t? *)(?P<connection>[0-9]+)( )"
        rf"(?P<message>(?:{_MYSQL_COMMANDS})\b.*)",
        omits_same_time=True,
    )
