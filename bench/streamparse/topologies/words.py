"""One spout and one bolt."""

import components  # type: ignore[import-not-found,unused-ignore]
import streamparse


class Words(streamparse.Topology):  # type: ignore[misc]
    hello = components.Hello.spec()
    log = components.Log.spec(inputs=[hello])
