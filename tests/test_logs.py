import json
import logging

from meshsteer.logs import JsonFormatter, TextFormatter

RECORD = logging.makeLogRecord({"msg": "request", "levelname": "INFO", "created": 0, "node": 'a\nlevel="error"'})


def test_a_users_text_cannot_start_a_line_or_a_field():
    expected = r'time=1970-01-01T00:00:00.000+00:00 level=info message=request node="a\nlevel=\"error\""'
    assert TextFormatter().format(RECORD) == expected
    assert json.loads(JsonFormatter().format(RECORD))["node"] == RECORD.node
