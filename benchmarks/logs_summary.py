"""The time and memory of `sleuth logs summary` on a short and a long log, with a trace on every hundredth line.

    python benchmarks/logs_summary.py [--lines 500000]

For Linux, where the peak is given in kilobytes.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

TRACE = """Traceback (most recent call last):
  File "/srv/shop/cart.py", line 12, in total
    return discount(coupon)
  File "/srv/shop/pricing.py", line 5, in discount
    return RATES[coupon]
KeyError: {}
"""


def write_log(path: Path, lines: int) -> None:
    draw = random.Random(0)
    with path.open("w") as log:
        for number in range(lines):
            stamp = datetime.fromtimestamp(1.75e9 + number / 10, UTC).isoformat(timespec="milliseconds")
            fields = f"user_id={draw.randrange(10**6)} trace_id={draw.getrandbits(128):032x}"
            if number % 100:
                log.write(f"{stamp} INFO shop.cart: priced order {number} {fields}\n")
            else:
                log.write(f"{stamp} ERROR shop.cart: checkout failed {fields}\n{TRACE.format(number)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=500_000)
    longest, spent = parser.parse_args().lines, 0.0
    with tempfile.TemporaryDirectory() as folder:
        for lines in (longest // 10, longest):
            write_log(path := Path(folder, "app.log"), lines)
            command = [sys.executable, "-m", "sleuth", "logs", "summary", "app.log", "--json"]
            found = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            seconds, spent = usage.ru_utime + usage.ru_stime - spent, usage.ru_utime + usage.ru_stime
            size, counts = path.stat().st_size / 1e6, [each["count"] for each in found["groups"]]
            print(f"{lines:,} entries, {size:.0f} MB: {seconds:.1f} CPU s, {usage.ru_maxrss / 1024:.0f} MB, {counts}")


if __name__ == "__main__":
    main()
