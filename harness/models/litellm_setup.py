"""litellm, imported when first needed and kept to making calls."""

import logging
import os
import uuid
from datetime import datetime
from functools import cache
from typing import Any


@cache
def litellm() -> Any:
    """Without these settings, importing it fetches prices from the network and reads a .env file."""
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)  # its messages may quote a key
    return litellm


def call_record(model: str, messages: list[dict[str, str]]) -> Any:
    """In place of litellm's own, which spends half a call's processor time on pricing and logging it."""
    return _record_class()(model, messages, False, "acompletion", datetime.now(), uuid.uuid4().hex, "")


@cache
def _record_class() -> Any:
    from litellm.litellm_core_utils.litellm_logging import Logging

    class Unlogged(Logging):  # type: ignore[misc]
        def response_cost_calculator(self, *_: Any, **__: Any) -> None:
            pass

        def success_handler(self, *_: Any, **__: Any) -> None:
            pass

        async def async_success_handler(self, *_: Any, **__: Any) -> None:
            pass

    return Unlogged
