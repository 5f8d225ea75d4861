"""A Jupyter server extension that sends a kernel's messages to the browser without delay.

TCP holds a small message back until the one before it is acknowledged, and browsers put that off for 40 ms. A frame
always follows the kernel's "busy", so it would often wait twice as long as it took to make.

It lies outside the package so that the server need not load NumPy and SciPy.
"""

from typing import Any

from jupyter_server.serverapp import ServerApp
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

SETTING = "kernel_websocket_connection_class"


class PromptConnection(ZMQChannelsWebsocketConnection):
    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


def _load_jupyter_server_extension(server: ServerApp) -> None:
    """A server that has a kind of connection of its own, such as a gateway, keeps it."""
    if server.web_app.settings[SETTING] is ZMQChannelsWebsocketConnection:
        server.web_app.settings[SETTING] = PromptConnection
