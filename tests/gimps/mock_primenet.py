"""As much of PrimeNet as AutoPrimeNet needs for one computer, on the loopback interface."""
import hashlib
import http.server
import json
import ssl
import threading
from urllib.parse import parse_qsl, urlsplit

HOSTS = "v5.mersenne.org", "www.mersenne.org", "www.mersenne.ca", "raw.githubusercontent.com"


class PrimeNet(http.server.ThreadingHTTPServer):
    def __init__(self, certificate):
        super().__init__(("127.0.0.1", 443), Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.work, self.certs = [], []  # the replies that it has yet to give
        self.cert_start = b""
        self.files = {}  # by their paths
        self.requests, self.proofs = [], []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def asked(self, kind, **fields):
        return [one for one in self.requests if one["t"] == kind and fields.items() <= one.items()]

    def reply(self, query):
        self.requests.append(query)
        reply = {"pnErrorResult": 0, "pnErrorDetail": "SUCCESS"}
        if query["t"] == "uc":
            reply.update(g=query["g"], u=query["u"], un=query["u"], cn=query["cn"], od=0)
        elif query["t"] == "ga":
            offers = self.certs if "cert" in query else self.work
            reply.update(offers.pop(0) if offers else {"pnErrorResult": 40, "pnErrorDetail": "no work"})
        return "".join(f"{key}={value}\n" for key, value in reply.items()) + "==END==\n"


class Handler(http.server.BaseHTTPRequestHandler):
    def send(self, body):
        body = body if isinstance(body, bytes) else body.encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if url.path == "/v5server/":
            self.send(self.server.reply(query))
        elif url.path == "/proof_get_data/":
            self.send(hashlib.md5(self.server.cert_start).hexdigest().encode() + self.server.cert_start)
        elif url.path == "/proof_upload/":
            # A proof is taken only if a result has announced it.
            known = self.server.asked("ar", n=query["Exponent"], ph=query["FileMD5"])
            self.send(json.dumps({"URLToUse": f"https://{HOSTS[1]}/data/",
                                  "need": {0: int(query["FileSize"]) - 1}} if known
                                 else {"error_status": 401}))
        elif url.path in self.server.files:
            self.send(self.server.files[url.path])
        else:
            self.send_error(404)

    def do_POST(self):
        size = int(dict(parse_qsl(urlsplit(self.path).query))["DataSize"])
        form = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.proofs.append(form.partition(b"\r\n\r\n")[2][:size])
        self.send(json.dumps({"FileUploaded": True}))

    def log_message(self, *_):
        pass
