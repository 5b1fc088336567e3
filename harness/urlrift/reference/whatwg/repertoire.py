"""The characters of Unicode 17, which was current at the standard's revision.

Newer tables allow domains that the standard and its tests then refused. Holding the libraries
back is no cure: the parsers under test use idna too, and unicodedata2 17 lacks some wheels.
"""

import re

import unicodedata2

UNICODE_VERSION = "17.0.0"

# The code points whose general category is Cn in unicodedata2 17 and not in 18.
_ADDED_IN_18 = re.compile(
    "["
    r"\u0558\u058b-\u058c\u05c8-\u05c9\u0b53-\u0b54\u1ade-\u1adf\u1aec-\u1af0\u208f"
    r"\u209d-\u209f\u20c2-\u20c4\u2e60-\u2e63\ua7dd\ua7e2\uab6c-\uab6d\U000107bb-\U000107bf"
    r"\U00010ec9-\U00010ecf\U00010ed9-\U00010eee\U00010ef0-\U00010ef9\U00011b0a"
    r"\U00011df0-\U00011df1\U0001246f\U00012475-\U0001247f\U00012550-\U00012686"
    r"\U00018cd6-\U00018cda\U00018d1f-\U00018d20\U00018e00-\U00019191\U000191a0-\U000191d2"
    r"\U0001b123-\U0001b128\U0001b168\U0001ced2-\U0001ced4\U0001cedd-\U0001cedf"
    r"\U0001cef1-\U0001cefd\U0001d127-\U0001d128\U0001d1eb-\U0001d1ff\U0001d250-\U0001d281"
    r"\U0001d6a6\U0001db00-\U0001db1c\U0001df1f-\U0001df24\U0001df2b-\U0001df81"
    r"\U0001df90-\U0001df96\U0001dfcd-\U0001dfff\U0001f1ae\U0001f6d9\U0001f7da-\U0001f7db"
    r"\U0001f7f1-\U0001f7ff\U0001fa8b-\U0001fa8d\U0001facc\U0001fadd\U0001faeb"
    r"\U0001faf9-\U0001fafa\U0002b81e\U0003d000-\U0003fc3f"
    "]"
)


def is_assigned(char: str) -> bool:
    return unicodedata2.category(char) != "Cn" and _ADDED_IN_18.match(char) is None
