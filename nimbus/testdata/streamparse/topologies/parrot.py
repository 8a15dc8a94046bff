"""A spout and a bolt from pystorm."""

from parts import Repeat, Words
from streamparse import Topology


class Parrot(Topology):
    words = Words.spec()
    repeat = Repeat.spec(inputs=[words])
