"""A very small, model-written shop."""

GNOMES = {
    "id": "gnomes",
    "title": "Repainting a garden gnome",
    "body": "Wash the garden gnome, let it dry, and repaint it with outdoor paint in spring.",
}
HOSES = {
    "id": "hoses",
    "title": "Mending a leaking hose",
    "body": "Cut out the leaking part of the hose, and join the two ends with a connector.",
}
GNOME = "How do I repaint my garden gnome?"
HOSE = "My hose is leaking, how do I mend it?"
MOWER = "The lawn mower will not start"


def case(number, body, **expect):
    return {"id": f"c{number}", "body": body, "expect": expect}
