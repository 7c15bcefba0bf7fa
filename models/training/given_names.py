"""Lists the given names that Faker knows in Latin script, in lower case and without accents.

python given_names.py > ../kinds/given_names.txt
"""

import importlib
import pkgutil
import textwrap
import unicodedata

from faker.providers import person


def plain(name: str) -> str:
    letters = unicodedata.normalize("NFD", name.lower())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def main() -> None:
    names: set[str] = set()
    for locale in pkgutil.iter_modules(person.__path__):
        provider = importlib.import_module(f"{person.__name__}.{locale.name}").Provider
        for field in dir(provider):
            listed = getattr(provider, field)
            if field.startswith("first_") and isinstance(listed, tuple | list | dict):
                words = (name for name in listed if isinstance(name, str))
                names.update(part for name in words for part in plain(name).replace("-", " ").split())
    usable = sorted(name for name in names if name.isascii() and name.isalpha() and len(name) >= 2)
    print(textwrap.fill(" ".join(usable), 120))


if __name__ == "__main__":
    main()
