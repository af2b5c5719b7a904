"""Invented bills, and samples that misread them as models do."""

import json
import random

ITEMS = [
    "Hotel night",
    "Taxi",
    "Consulting",
    "Desk lamp",
    "Desk",
    "Office chair",
    "Shipping",
    "Lunch",
    "Parking",
]
OTHER_WORDS = {"Shipping": "Freight", "Taxi": "Cab fare", "Hotel night": "Accommodation", "Lunch": "Meal"}
HEADER = ["Item", "Quantity", "Amount"]


def bill(rng, size):
    """Lines that often repeat an earlier one's name, or all of it."""
    lines = []
    for _ in range(size):
        name, quantity, amount = rng.choice(ITEMS), str(rng.randint(1, 4)), str(rng.randint(5, 400))
        lines.append(rng.choice(lines) if lines and rng.random() < 0.2 else (name, quantity, amount))
    return lines


def long_bill(rng, size):
    return [
        (f"{rng.choice(ITEMS)} {rng.randrange(size)}", str(rng.randint(1, 4)), str(rng.randint(5, 4000)))
        for _ in range(size)
    ]


def text_of(lines):
    rows = [f"{name} {quantity} {amount}.00" for name, quantity, amount in lines]
    return "\n".join(["Expenses", *rows, f"Total {sum(int(line[2]) for line in lines)}.00"])


def misread(rng, lines):
    """Skips 8% of the lines, misreads 4% of the amounts, rewords a tenth of the names, and may reorder."""
    read = []
    for name, quantity, amount in lines:
        if rng.random() < 0.08:
            continue
        if rng.random() < 0.04:
            amount = str(int(amount) + rng.choice([-1, 1, 9, 100]))
        if rng.random() < 0.1:
            name = rng.choice([name.upper(), f"{name} (charge)", OTHER_WORDS.get(name, f"{name}s")])
        read.append((name, quantity, amount))
    if rng.random() < 0.2:
        rng.shuffle(read)
    return read


def response(lines):
    return json.dumps({"Lines": [dict(zip(HEADER, line, strict=True)) for line in lines]})


def bills(count, seed):
    """Each as its lines and eight responses."""
    rng = random.Random(seed)
    for _ in range(count):
        lines = bill(rng, rng.randint(3, 10))
        yield lines, [response(misread(rng, lines)) for _ in range(8)]
