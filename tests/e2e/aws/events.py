"""Events in the shapes that AWS documents, for those that the emulator does not send or never repeats."""

import json

from backends import Row
from firm import Json, Sent


def rows_of(sent: Sent) -> list[Row]:
    return [row for row in sent.firm.backend.rows() if row.partition.endswith(f"request#{sent.id}")]


def workspace_of(sent: Sent) -> str:
    return rows_of(sent)[0].partition.split("#")[1]


def object_key(folder: str, sent: Sent, file: str) -> str:
    return f"{folder}/{workspace_of(sent)}/{sent.id}/{file}"


def stored(key: str) -> Json:
    return {
        "Records": [
            {"eventSource": "aws:s3", "eventName": "ObjectCreated:Put", "s3": {"object": {"key": key}}}
        ]
    }


def written(*keys: tuple[str, str]) -> Json:
    changes = [
        {"Keys": {"pk": {"S": partition}, "sk": {"S": sort}}, "SequenceNumber": str(sequence)}
        for sequence, (partition, sort) in enumerate(keys)
    ]
    return {
        "Records": [{"eventSource": "aws:dynamodb", "eventName": "INSERT", "dynamodb": c} for c in changes]
    }


def ses_report(kind: str, sent: Sent, **details: object) -> str:
    """About the request's first mail."""
    tag = f"{workspace_of(sent)}_{sent.id}_{sent.read()['mails'][0]['number']:03}"
    mail = {"messageId": "id-1", "destination": [sent.email], "tags": {"sheaf": [tag]}}
    return json.dumps({"eventType": kind, "mail": mail, kind.lower(): details})


def called(method: str, host: str, path: str, **query: str) -> Json:
    """A call through API Gateway, at the stage `live`."""
    context = {
        "httpMethod": method,
        "stage": "live",
        "path": f"/live{path}",
        "domainName": host,
        "identity": {},
    }
    return {
        "httpMethod": method,
        "path": path,
        "headers": {"Host": host},
        "multiValueHeaders": {"Host": [host]},
        "queryStringParameters": query,
        "multiValueQueryStringParameters": {name: [value] for name, value in query.items()},
        "requestContext": context,
    }


def published(message: str) -> Json:
    return {"Records": [{"EventSource": "aws:sns", "Sns": {"Message": message}}]}
