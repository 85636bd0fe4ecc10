"""The program against servers that give scripted replies, and the bytes of its JSON."""

import contextlib
import json
import socket
import threading

from support import SMALL, ProgramTest
from support.daemon import export

PAGE = json.dumps(export([])).encode()
OK = b"HTTP/1.1 200 OK\r\n"
WHOLE = OK + b"Content-Length: %d\r\n\r\n%s" % (len(PAGE), PAGE)


class Client(ProgramTest):
    def pull(self, reply, status=0):
        """The errors of a pull from a server that always gives that reply."""
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.requests = 0

        def answer():
            with contextlib.suppress(OSError):
                while True:
                    with listener.accept()[0] as client, client.makefile("rb") as lines:
                        while lines.readline().strip():
                            pass
                        self.requests += 1
                        client.sendall(reply)

        thread = threading.Thread(target=answer)
        thread.start()
        try:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            return self.run_program("pull", url, status=status)[1]
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            thread.join()

    def test_it_skips_interim_replies(self):
        self.pull(b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n" + WHOLE)
        self.assertEqual(self.requests, 1)

    def test_a_body_may_come_in_chunks_or_end_with_the_connection(self):
        chunks = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(PAGE), PAGE)
        for rest in (chunks, b"\r\n" + PAGE):
            self.pull(OK + rest)
            self.assertEqual(self.requests, 1)

    def test_it_names_a_redirect_and_does_not_follow_it(self):
        errors = self.pull(b"HTTP/1.1 308 Moved\r\nLocation: /moved/v1/results\r\n\r\n", status=1)
        self.assertIn("answered 308: it redirects to /moved/v1/results", errors)
        self.assertEqual(self.requests, 1)

    def test_a_reply_is_limited_in_size(self):
        self.assertIn("body limit", self.pull(OK + b"Content-Length: 99999999\r\n\r\n{", status=1))


class Output(ProgramTest):
    def test_json_is_valid_utf8_whatever_a_name_holds(self):
        (self.home / "problems.txt").write_bytes(SMALL.encode() + b" name=caf\xe9\n")
        (entry,) = self.json("workloads", "problems.txt")
        self.assertEqual(entry["name"], "caf\ufffd")
