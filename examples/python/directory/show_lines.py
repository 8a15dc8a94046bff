"""Print each line, which puts it in the log. It never acks."""

import storm


class ShowLines(storm.Bolt):
    def process(self, tup: storm.Tuple) -> None:
        if not tup.is_tick_tuple():
            print(tup.values[0])


if __name__ == "__main__":
    ShowLines().run()
