"""The order in which a program's two streams are kept."""

import sys
import time

import pytest

from sleuth import process

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot wait for two pipes at once")


def run(script, folder, **options):
    return process.run([sys.executable, "-c", script], cwd=folder, timeout=60, limit=1 << 24, **options)


@pytest.mark.parametrize(("trace", "summary"), [(2, 1), (1, 2)])
def test_a_reader_that_falls_behind_keeps_a_trace_in_one_piece(tmp_path, trace, summary):
    script = f"""
import os, time
os.write({trace}, b"FAIL\\n")
while not os.path.exists("behind"): time.sleep(0.01)
os.write({trace}, b"  at cart.js:3\\n")
os.write({summary}, b"1 failed\\n")
open("written", "w")
"""

    def fall_behind(number, data):
        if data == b"FAIL\n":
            (tmp_path / "behind").touch()
            while not (tmp_path / "written").exists():
                time.sleep(0.01)
            time.sleep(0.1)

    assert run(script, tmp_path, echo=fall_behind).output == b"FAIL\n  at cart.js:3\n1 failed\n"


def test_a_flood_on_one_stream_does_not_block_the_other(tmp_path):
    script = """
import os, threading
def flood():
    while True: os.write(1, b"x" * 4095 + b"\\n")
threading.Thread(target=flood, daemon=True).start()
for _ in range(40): os.write(2, b"y" * 4095 + b"\\n")
os._exit(0)
"""
    finished = run(script, tmp_path, echo=lambda number, data: time.sleep(0.002))
    assert (finished.status, len(finished.stderr)) == (0, 40 * 4096)


def test_a_stream_that_closes_early_leaves_the_other_whole(tmp_path):
    finished = run("import os; os.write(1, b'a'); os.close(1); os.write(2, b'b' * 200_000)", tmp_path)
    assert (finished.stdout, len(finished.stderr)) == (b"a", 200_000)
