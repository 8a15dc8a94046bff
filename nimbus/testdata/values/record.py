"""Appends each input's source and values to a file named after its worker."""

import json
import os

import storm


class Record(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        with open(f"{os.environ['RECORDS']}/{os.getppid()}", "a") as file:
            file.write(json.dumps([tup.component, tup.values]) + "\n")


Record().run()
