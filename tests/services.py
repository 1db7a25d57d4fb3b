"""One small shop as a Flask and as an Express service.."""

import json
import sys

from support import commit, require, require_node_packages

RIGHT = json.dumps({"currency": "EUR", "id": 7, "items": 3, "shipping": 5, "total": 95}, separators=(",", ":"))
ORDER = ("curl", "-s", "--noproxy", "*", "http://127.0.0.1:{port}/orders/7")
READY = "http://127.0.0.1:{port}/health"
RIGHT_LINE, WRONG_LINE = "100 - percent", "100 + percent"

FLASK = {
    "shop/__init__.py": "",
    "shop/app.py": """
        from flask import Flask, g, jsonify, request

        from shop import orders, people

        app = Flask(__name__)


        @app.before_request
        def identify():
            g.user = people.find(request.headers.get("X-User"))


        @app.after_request
        def add_headers(response):
            response.headers["X-Shop"] = people.label(g.user)
            return response


        @app.get("/health")
        def health():
            return "ok"


        @app.get("/orders/<int:number>")
        def show(number):
            return jsonify(orders.present(orders.load(number)))


        @app.get("/reports/total")
        def total_report():
            return jsonify(total=sum(orders.present(each)["total"] for each in orders.ORDERS.values()))
    """,
    "shop/people.py": """
        def find(name):
            return {"name": name or "guest"}


        def label(user):
            return user["name"].title()
    """,
    "shop/orders.py": """
        from shop import delivery, pricing

        ORDERS = {7: {"id": 7, "lines": [(20, 1), (40, 2)], "percent": 10, "country": "DE"}}


        def load(number):
            return dict(ORDERS[number])


        def count(order):
            return sum(quantity for _, quantity in order["lines"])


        def present(order):
            shipping = delivery.fee(order["country"])
            shown = {"id": order["id"], "items": count(order), "currency": delivery.currency(order["country"])}
            return {**shown, "shipping": shipping, "total": pricing.payable(order) + shipping}
    """,
    "shop/delivery.py": """
        def zone(country):
            return "home" if country == "DE" else "abroad"


        def fee(country):
            return 5 if zone(country) == "home" else 15


        def currency(country):
            return "EUR" if zone(country) == "home" else "USD"
    """,
    "shop/pricing.py": """
        def payable(order):
            total = sum(price * quantity for price, quantity in order["lines"])
            percent = order["percent"]
            return total * (100 - percent) // 100


        def refund_total(order):
            total = payable(order)
            return total - total // 20
    """,
}

EXPRESS = {
    "server.js": """
        const express = require('express');
        const orders = require('./lib/orders');

        function identify(request, response, next) {
          response.set('X-Shop', request.get('X-User') ?? 'guest');
          next();
        }

        function show(request, response) {
          response.json(orders.present(orders.load(request.params.number)));
        }

        const app = express();
        app.use(identify);
        app.get('/health', (request, response) => response.send('ok'));
        app.get('/orders/:number', show);
        app.listen(process.env.PORT, '127.0.0.1');
    """,
    "lib/orders.js": """
        const delivery = require('./delivery');
        const pricing = require('./pricing');

        const ORDERS = { 7: { id: 7, lines: [[20, 1], [40, 2]], percent: 10, country: 'DE' } };

        function load(number) {
          return ORDERS[number];
        }

        function count(order) {
          return order.lines.reduce((sum, [, quantity]) => sum + quantity, 0);
        }

        function present(order) {
          const shipping = delivery.fee(order.country);
          const shown = { currency: delivery.currency(order.country), id: order.id, items: count(order) };
          return { ...shown, shipping, total: pricing.payable(order) + shipping };
        }

        module.exports = { load, present };
    """,
    "lib/delivery.js": """
        function zone(country) {
          return country === 'DE' ? 'home' : 'abroad';
        }

        function fee(country) {
          return zone(country) === 'home' ? 5 : 15;
        }

        function currency(country) {
          return zone(country) === 'home' ? 'EUR' : 'USD';
        }

        module.exports = { fee, currency };
    """,
    "lib/pricing.js": """
        function payable(order) {
          const total = order.lines.reduce((sum, [price, quantity]) => sum + price * quantity, 0);
          const { percent } = order;
          return (total * (100 - percent)) / 100;
        }

        function refundTotal(order) {
          const total = payable(order);
          return total - total / 20;
        }

        module.exports = { payable, refundTotal };
    """,
}
LONG_AGO = "2020-01-01T00:00:00"


def shop(root, framework):
    """The line that serves it, the file at fault, and the commit that broke it, too long ago to count as recent."""
    require("curl")
    if framework == "express":
        require_node_packages(root)
        require("vitest", folder=root / "node_modules" / ".bin")
    files, path = (FLASK, "shop/pricing.py") if framework == "flask" else (EXPRESS, "lib/pricing.js")
    commit(root, "Open the shop", {**files, "order.json": RIGHT}, LONG_AGO)
    culprit = commit(root, "Tidy", {path: files[path].replace(RIGHT_LINE, WRONG_LINE), "notes.txt": "1"}, LONG_AGO)
    commit(root, "Take notes", {"notes.txt": "2"}, LONG_AGO)
    serve = (
        f"{sys.executable} -m flask --app shop.app run --port {{port}}" if framework == "flask" else "node server.js"
    )
    return serve, path, culprit
