"""Words that count a little in a score, and that would tell a reader nothing if a reason quoted them."""

_ENGLISH = (
    "above actual actually after again all already always another any anything before below both cannot each either "
    "else even ever every expected few following get gets got however instead like many more most much neither never "
    "no none nor not nothing now off once one only other out over own please same see seem seems since something "
    "still sure thanks think through under until up use used uses using via want whether without won yes yet "
    "aren couldn didn hasn haven shouldn wasn wouldn"
)
_CODE = (
    "assert async await class com const elif false fn func function import let nil null org pub public raise raises "
    "return returns static throw throws traceback true try var void cpp go hpp java js lib php py rb rs src ts"
)
_EMPTY = frozenset(f"{_ENGLISH} {_CODE}".split())


def is_empty(word: str) -> bool:
    return word.lower() in _EMPTY
