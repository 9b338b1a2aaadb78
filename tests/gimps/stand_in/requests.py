"""Stands in for the Requests library."""


class Session:
    def request(self, method, url, **options):
        raise AssertionError("a request would have reached the network")
