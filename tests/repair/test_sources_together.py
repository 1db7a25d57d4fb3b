from carts import RIGHT, UNITTEST, cart
from preloaded import sleuth_json
from support import commit


def test_a_template_that_is_also_the_revert_is_offered_once_and_the_commit_stays(tmp_path):
    commit(cart(tmp_path, RIGHT), "Tidy", {"cart.py": RIGHT.replace("len(items)", "len(itemz)"), "NOTES": "Tidy"})
    [option] = sleuth_json("fix", "--", *UNITTEST, cwd=tmp_path)["options"]
    assert option["source"] == "revert" and "items" in option["title"] and "NOTES" not in option["diff"]
