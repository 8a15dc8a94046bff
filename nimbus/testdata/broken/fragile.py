"""Dies as it starts."""

import storm


class Fragile(storm.BasicBolt):
    def initialize(self, stormconf: dict[str, object], context: object) -> None:
        storm.log(stormconf["no.such.key"])


Fragile().run()
