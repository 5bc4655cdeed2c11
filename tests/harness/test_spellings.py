"""A file means the same however it was saved or its quantities spelt, or the error says why not."""

import pytest

from twoworlds import InputError, load_board, load_system, new

BOARDS = ["musca-a", "zynq7000"]
WINDOW = 'time = "100ms"'


def rewrite(path, old, new, encoding="utf-8", newline="\n"):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding, newline=newline)
    return path


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize(
    "time", ["1ms", "1 MS", "1000 \N{MICRO SIGN}s", "1000\N{NO-BREAK SPACE}us", ".001s", "1e6 ns"]
)
def test_a_system_from_windows_with_other_times(tmp_path, board, time):
    path = new(tmp_path, board)
    plain = load_system(path, {"measure.time": "1ms"})
    assert plain._file.measure.time == 10**9
    rewrite(path, WINDOW, f'time = "{time}"', "utf-8-sig", "\r\n")
    assert load_system(path)._file == plain._file


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("size", ['"32K"', '"32 KiB"', "0x8000", '"32768 bytes"', '"0.03125M"'])
def test_a_board_from_windows_with_other_sizes(edited, board, size):
    path = edited(f"boards/{board}.toml", "format", "format")
    rewrite(path, '"32KiB"', size, "utf-8-sig", "\r\n")
    assert load_board(path).parameters() == load_board(board).parameters()


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize(
    ("old", "new_text", "cause"),
    [
        (WINDOW, "time = 100", r":13: measure.time: 100 is not a time with its unit"),
        (WINDOW, 'time = "1,5ms"', r":13: measure.time: '1,5ms' is not a time"),
        (WINDOW, 'time =\N{NO-BREAK SPACE}"1ms"', r"line 13, .* a no-break space there"),
        (WINDOW, "time = \N{LEFT DOUBLE QUOTATION MARK}1ms", r"line 13, .* quotation mark there"),
        ("format = 1", 'format = "1"', r":7: format: .* not '1'"),
        ('kHz"', 'k"', r"budget.rate: '1(.99)?k' is not a rate with its unit"),
    ],
)
def test_what_is_in_doubt_is_named(tmp_path, board, old, new_text, cause):
    path = rewrite(new(tmp_path, board), old, new_text, "utf-8-sig", "\r\n")
    with pytest.raises(InputError, match=cause):
        load_system(path)
