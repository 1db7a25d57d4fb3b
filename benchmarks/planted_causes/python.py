"""The bugs in Python."""

from planted_causes import Bug

PYTEST = "-- python -m pytest -q"

PYTHON = (
    Bug(
        name="shared default list",
        run="-- python orders.py",
        files={
            "orders.py": """
                def add(item, cart=[]):
                    cart.append(item)
                    return cart

                def total(cart):
                    prices = [price for _, price in cart]
                    return sum(prices)

                def checkout(items):
                    for item in items:
                        cart = add(item)
                    return total(cart)

                checkout([("tea", 5)])
                second = checkout([("jam", 5)])
                assert second == 5, "the second customer is charged double"
            """
        },
        control=("orders.py", "for item in items"),
        observations={
            "too_much": ("orders.py", "assert second", "second == 10"),
            "sent_twice": ("orders.py", "for item in items", "len(items) != len(set(items))"),
            "foreign_item": ("orders.py", "return total(cart)", "any(each not in items for each in cart)"),
            "extra_price": ("orders.py", "return sum(prices)", "len(prices) > len(cart)"),
        },
        hypotheses=(
            ("The item is submitted twice.", "too_much sent_twice", "foreign_item extra_price"),
            ("The total counts a line twice.", "too_much extra_price", "sent_twice foreign_item"),
            ("The cart outlives its customer.", "too_much foreign_item", "sent_twice extra_price"),
        ),
        cause="H3",
    ),
    Bug(
        name="spent generator",
        run="--fails-if 'exported 0' -- python export.py",
        files={
            "export.py": """
                ROWS = [{"id": 1, "state": "paid"}, {"id": 2, "state": "open"}, {"id": 3, "state": "paid"}]

                def export(source, state):
                    rows = (row for row in source if row["state"] == state)
                    count = sum(1 for _ in rows)
                    lines = [str(row["id"]) for row in rows]
                    return lines

                print("exported", len(export(ROWS, "paid")))
            """
        },
        control=("export.py", "rows = (row"),
        observations={
            "no_match": ("export.py", "lines = [", "source and count == 0"),
            "matched_then_gone": ("export.py", "return lines", "count > 0 and not lines"),
            "no_source": ("export.py", "count = sum", "not source"),
        },
        hypotheses=(
            ("The filter matches no row.", "no_match", "matched_then_gone no_source"),
            ("Counting uses the rows up.", "matched_then_gone", "no_match no_source"),
            ("The source is empty.", "no_source", "no_match matched_then_gone"),
        ),
        cause="H2",
    ),
    Bug(
        name="other tests trip the probes",
        run=PYTEST,
        files={
            "users.py": """
                def load(text):
                    header, *lines = text.splitlines()
                    names = header.split(",")
                    return [dict(zip(names, line.split(","))) for line in lines]

                def email_of(row):
                    return row["email"].lower()
            """,
            "test_users.py": r"""
                from users import email_of, load

                def test_a_short_row_loads():
                    assert load("name,email\nann") == [{"name": "ann"}]

                def test_upload():
                    assert email_of(load("\ufeffemail,name\nA@example.com,ann")[0]) == "a@example.com"
            """,
        },
        control=("users.py", "names = header"),
        observations={
            "short_row": ("users.py", "return [dict", "any(each.count(',') < header.count(',') for each in lines)"),
            "hidden_character": ("users.py", "return [dict", "not header.isprintable()"),
            "other_case": ("users.py", "return [dict", "header != header.lower()"),
        },
        hypotheses=(
            ("A row lacks its email.", "short_row", "hidden_character other_case"),
            ("A byte-order mark sticks to the first name.", "hidden_character", "short_row other_case"),
            ("The header is in capitals.", "other_case", "short_row hidden_character"),
        ),
        cause="H2",
    ),
    Bug(
        name="state left by another test",
        run=PYTEST,
        files={
            "tax.py": """
                SETTINGS = {"rate": 20}

                def gross(net):
                    rate = SETTINGS["rate"]
                    exact = net * (100 + rate) / 100
                    return round(exact)
            """,
            "test_tax.py": """
                import tax

                def test_a_reduced_rate():
                    tax.SETTINGS["rate"] = 19
                    assert tax.gross(200) == 238

                def test_gross():
                    assert tax.gross(100) == 120
            """,
        },
        control=("tax.py", "rate = SETTINGS"),
        observations={
            "rounded_away": ("tax.py", "return round", "net == 100 and exact != round(exact)"),
            "other_rate": ("tax.py", "exact = net", "net == 100 and rate != 20"),
            "not_a_whole_number": ("tax.py", "exact = net", "type(net) is not int"),
        },
        hypotheses=(
            ("Rounding loses a unit.", "rounded_away", "other_rate not_a_whole_number"),
            ("The amount arrives as a float.", "not_a_whole_number", "other_rate rounded_away"),
            ("An earlier test leaves its rate behind.", "other_rate", "rounded_away not_a_whole_number"),
        ),
        cause="H3",
    ),
    Bug(
        name="thread race",
        run="-- python stock.py",
        files={
            "stock.py": """
                import hashlib, threading

                STOCK, DONE, BLOCK = {"sold": 0}, [], bytes(200_000)

                def sell(orders):
                    for order in orders:
                        seen = STOCK["sold"]
                        hashlib.sha256(BLOCK).digest()
                        STOCK["sold"] = seen + 1
                        DONE.append(order)

                batches = [range(start, 200, 4) for start in range(4)]
                workers = [threading.Thread(target=sell, args=(each,)) for each in batches]
                for worker in workers:
                    worker.start()
                for worker in workers:
                    worker.join()
                assert STOCK["sold"] == 200, "sales are missing"
            """
        },
        control=("stock.py", "for worker in workers"),
        observations={
            "unfinished": ("stock.py", "assert STOCK", "len(DONE) < sum(map(len, batches))"),
            "overwritten": ("stock.py", 'STOCK["sold"] = seen', "STOCK['sold'] != seen"),
            "not_dealt": ("stock.py", "workers = [", "sum(map(len, batches)) < 200"),
        },
        hypotheses=(
            ("The total is read before the workers finish.", "unfinished", "overwritten not_dealt"),
            ("One worker writes over another's count.", "overwritten", "unfinished not_dealt"),
            ("Splitting the orders drops some.", "not_dealt", "unfinished overwritten"),
        ),
        cause="H2",
    ),
    Bug(
        name="intermittent set order",
        run="-- python roles.py",
        files={
            "roles.py": """
                GRANTS = {"ann": ["viewer", "editor"]}

                def role_of(user):
                    roles = set(GRANTS.get(user, ["viewer"]))
                    role = next(iter(roles))
                    return role

                assert role_of("ann") == "editor", "ann cannot edit"
            """
        },
        control=("roles.py", "roles = set"),
        observations={
            "unknown_user": ("roles.py", "role = next", "user not in GRANTS"),
            "grant_missing": ("roles.py", "role = next", "user in GRANTS and 'editor' not in roles"),
            "weaker_chosen": ("roles.py", "return role", "'editor' in roles and role != 'editor'"),
        },
        hypotheses=(
            ("The grants are not loaded yet.", "unknown_user", "grant_missing weaker_chosen"),
            ("Her grant lacks the role.", "grant_missing", "unknown_user weaker_chosen"),
            ("The role is whichever a set gives first.", "weaker_chosen", "unknown_user grant_missing"),
        ),
        cause="H3",
    ),
    Bug(
        name="child process",
        run="-- python batch.py",
        files={
            "batch.py": """
                import subprocess, sys

                def convert(amounts):
                    words = [sys.executable, "worker.py", *map(str, amounts)]
                    done = subprocess.run(words, capture_output=True, text=True)
                    return [int(each) for each in done.stdout.split()]

                assert convert([1, 2, 3]) == [100, 200, 300], "an amount is missing"
            """,
            "worker.py": """
                import sys

                def main(arguments):
                    amounts = arguments[1:]
                    for each in amounts:
                        print(int(each) * 100)

                main(sys.argv[1:])
            """,
        },
        control=("worker.py", "amounts = arguments"),
        observations={
            "worker_died": ("batch.py", "return [int", "done.returncode != 0"),
            "not_sent": ("worker.py", "for each in amounts", "len(arguments) < 3"),
            "sliced_off": ("worker.py", "for each in amounts", "len(amounts) < len(arguments)"),
        },
        hypotheses=(
            ("The worker dies before its last line.", "worker_died", "not_sent sliced_off"),
            ("The worker skips its first argument.", "sliced_off", "worker_died not_sent"),
            ("The parent leaves an amount out.", "not_sent", "worker_died sliced_off"),
        ),
        cause="H2",
    ),
    Bug(
        name="service with an encoded path",
        run="--serve 'python app.py {port}' --ready http://127.0.0.1:{port}/ --fails-if unknown "
        "-- curl -s http://127.0.0.1:{port}/green%20tea",
        files={
            "app.py": """
                import sys
                from http.server import BaseHTTPRequestHandler, HTTPServer

                PRICES = {"green tea": "4"}

                def price_of(name):
                    price = PRICES.get(name, "unknown")
                    return price

                class Shop(BaseHTTPRequestHandler):
                    def do_GET(self):
                        answer = price_of(self.path[1:]) if self.path != "/" else "up"
                        self.send_response(200)
                        self.end_headers()
                        self.wfile.write(answer.encode())

                HTTPServer(("127.0.0.1", int(sys.argv[1])), Shop).serve_forever()
            """
        },
        control=("app.py", "price = PRICES"),
        observations={
            "not_stocked": ("app.py", "return price", "'green tea' not in PRICES"),
            "still_encoded": ("app.py", "return price", "'%' in name"),
            "other_case": ("app.py", "return price", "name != name.lower()"),
        },
        hypotheses=(
            ("The product is not in the table.", "not_stocked", "still_encoded other_case"),
            ("The path is never decoded.", "still_encoded", "not_stocked other_case"),
            ("The name comes in another case.", "other_case", "not_stocked still_encoded"),
        ),
        cause="H2",
    ),
    Bug(
        name="time zone, by a change",
        run="-- python daily.py",
        files={
            "daily.py": """
                import os, time

                def day_of(stamp):
                    os.environ["TZ"] = os.environ.get("SHOP_ZONE", "EST5")
                    time.tzset()
                    day = time.localtime(stamp).tm_mday
                    return day

                assert day_of(86_400 + 3_600) == 2, "the sale is booked a day early"
            """
        },
        control=("daily.py", "day = time"),
        observations={
            "same_in_utc": {"set": {"SHOP_ZONE": "UTC0"}, "outcome": "fails"},
            "cured_in_utc": {"set": {"SHOP_ZONE": "UTC0"}, "outcome": "passes"},
            "one_less": ("daily.py", "return day", "day == time.gmtime(stamp).tm_mday - 1"),
            "milliseconds": ("daily.py", "return day", "stamp > 10**11"),
        },
        hypotheses=(
            ("Days are counted from zero.", "one_less same_in_utc", "cured_in_utc milliseconds"),
            ("The day is taken in local time.", "one_less cured_in_utc", "same_in_utc milliseconds"),
            ("The stamp is in milliseconds.", "milliseconds", "cured_in_utc one_less"),
        ),
        cause="H2",
    ),
)
