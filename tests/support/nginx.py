"""An nginx on loopback, for checks and benchmarks."""

import socket

SETTINGS = """
daemon off;
master_process off;
pid nginx.pid;
events { worker_connections 2048; }
http {
  access_log off;
  keepalive_requests 1000000000;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
  uwsgi_temp_path .; scgi_temp_path .;
  include site.conf;
}
"""


def start_nginx(test, site, port):
    """Runs a server block until the test ends."""
    folder = test.home / f"nginx-{port}"
    folder.mkdir()
    (folder / "nginx.conf").write_text(SETTINGS)
    (folder / "site.conf").write_text(site)
    process = test.start("-p", folder, "-c", "nginx.conf", "-e", "stderr", program="nginx")

    def listens():
        test.assertIsNone(process.poll(), process.poll() and process.stderr.read())
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    test.wait_until(listens)
