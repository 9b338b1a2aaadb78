"""PRP results, proofs and PRPLL's files from their definitions, by Python's own integers."""
import functools
import hashlib
import itertools
import zlib


@functools.cache
def x(p, k, start=3):
    modulus = 2**p - 1
    for _ in range(k):
        start *= start
        start = ((start & modulus) + (start >> p)) % modulus  # far quicker than a long division
    return start


def prp_res64(p):
    modulus = 2**p - 1
    return f"{x(p, p) * pow(9, -1, modulus) % modulus % 2**64:016X}"


def as_bytes(p, value):
    return value.to_bytes(-(-p // 8), "little")


def cert_hash(p, start, squarings):
    return hashlib.sha3_256(as_bytes(p, x(p, squarings, start))).digest()[::-1].hex().upper()


@functools.cache
def proof(p, power, factors="", sign=1):
    """Each middle is the half-way point of the claim that the ones before it leave."""
    modulus, a, span, residues = 2**p - 1, 3, p, [sign * x(p, p) % (2**p - 1)]
    digest = hashlib.sha3_256(as_bytes(p, residues[0])).digest()
    for _ in range(power):
        span = (span + 1) // 2
        residues.append(x(p, span, a))
        digest = hashlib.sha3_256(digest + as_bytes(p, residues[-1])).digest()
        a = pow(a, int.from_bytes(digest[:8], "little"), modulus) * residues[-1] % modulus
    return proof_file(p, residues, factors)


def proof_file(p, residues, factors=""):
    header = f"PRP PROOF\nVERSION=2\nHASHSIZE=64\nPOWER={len(residues) - 1}\nNUMBER=M{p}{factors}\n"
    return header.encode() + b"".join(as_bytes(p, residue) for residue in residues)


def points(p, power):
    spans = [(p - 1 >> level) + 1 for level in range(1, power + 1)]
    return sorted({sum(chosen) for chosen in itertools.product(*((0, n) for n in spans))} - {0})


def prpll_data(p, value):
    words = value.to_bytes(-(-p // 32) * 4, "little")
    return zlib.crc32(words).to_bytes(4, "little") + words


def prpll_ll_save(p, k, s, version=13):
    return f"OWL LL {version} N=1*2^{p}-1 k={k} time=2.000000\n".encode() + prpll_data(p, s)


def prpll_save(p, k, block=200, error=0):
    product = 1
    for j in range(0, k, block):
        product = product * x(p, j) % (2**p - 1)
    header = (f"OWL PRP 13 N=1*2^{p}-1 k={k} block={block} res64={x(p, k) % 2**64:016x} err=1 "
              "time=2.000000\n")
    return header.encode() + prpll_data(p, product + error)
