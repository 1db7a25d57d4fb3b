import pytest

from sleuth.codebase.kinds import is_foreign, kind_of, language_of, module_name

KINDS = {
    "source": "shop/cart.py src/docs/render.ts lib/sample/take.rb src/main/java/com/example/demo/App.java latest.py "
    "src/Contest.java django/contrib/admin/static/app.js",
    "test": "tests/helpers.py shop/test_cart.py conftest.py src/cart.spec.ts cart_test.go src/__tests__/a.js "
    "src/test/java/Data.java Shop.Tests/Cart.cs app/BillTest.php tests/data/orders.json",
    "example": "examples/basic.py docs/conf.py benches/parse.rs",
    "docs": "README.md docs/guide.rst docs/theme.css",
    "config": "pyproject.toml Dockerfile requirements-dev.txt CMakeLists.txt .github/workflows/ci.yml",
    "vendored": "vendor/x/y.go node_modules/a/index.js pip/_vendor/six.py third_party/a/tests/b.cc",
    "generated": "dist/app.js static/app.min.js api/shop.pb.go shop_pb2.py package-lock.json Cargo.lock",
    "other": "logo.png locale/de.po LICENSE",
}


@pytest.mark.parametrize(("kind", "path"), [(kind, path) for kind, paths in KINDS.items() for path in paths.split()])
def test_kind(kind, path):
    assert kind_of(path) == kind
    assert is_foreign(path) == (kind in ("vendored", "generated"))


def test_language():
    paths = ("a/b.py", "a.TSX", "a.hpp", "a.py/readme", "a.md")
    assert list(map(language_of, paths)) == ["python", "typescript", "cpp", None, None]


def test_a_folders_main_file_is_imported_by_the_folders_name():
    paths = ("shop/cart.py", "shop/__init__.py", "src/net/mod.rs", "index.js", "a/cart.d.ts")
    assert list(map(module_name, paths)) == ["cart", "shop", "net", "index", "cart"]
