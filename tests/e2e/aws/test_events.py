"""AWS delivers an event twice, late, or not at all."""

import json
from dataclasses import replace

import papers
from aws import events
from backends import Row, eventually
from backends.aws import Aws
from firm import Firm, Json, Sent, ask, new_address, ok


def mail_state(sent: Sent) -> str:
    return str(sent.read()["mails"][0]["state"])


def publish(aws: Aws, message: str) -> None:
    aws.stack.client("sns").publish(TopicArn=aws.stack.resource("MailEvents"), Message=message)


def jobs_of(sent: Sent) -> list[Row]:
    return [
        row for row in sent.firm.backend.rows() if row.partition.startswith("jobs#") and sent.id in row.body
    ]


def test_duplicate_and_reordered_events_change_nothing(aws_backend: Aws, firm: Firm) -> None:
    sent = firm.send("Bank statement")
    file = sent.upload(0, "statement.pdf", papers.pdf(papers.BANK_STATEMENT))
    assert sent.flags(file) == []
    eventually(lambda: mail_state(sent) == "sent")
    jobs = [(row.partition, row.sort) for row in jobs_of(sent)]
    assert jobs
    gone = ("jobs#0", "00000000000000001#gone")
    upload = events.stored(events.object_key("uploads", sent, file))
    replay: list[tuple[str, Json]] = [
        ("worker", events.published(events.ses_report("Delivery", sent))),
        ("worker", events.published(events.ses_report("Send", sent))),
        ("worker", events.stored(events.object_key("findings", sent, file))),
        ("check", upload),
        ("worker", events.written(gone, *jobs, *jobs)),
        *[("worker", {"task": "wake", "row": {"partition": pk, "sort": sk}}) for pk, sk in [*jobs, gone]],
        ("worker", {"task": "sweep"}),
    ]
    before = events.rows_of(sent), jobs_of(sent)
    for function, event in [*replay, *reversed(replay)]:
        assert aws_backend.stack.invoke(function, event) in (None, {"batchItemFailures": []})
    assert (events.rows_of(sent), jobs_of(sent)) == before
    assert len(aws_backend.mails(sent.email)) == 1


def test_scheduler_fires_a_reminder_and_forgets_the_schedule(aws_backend: Aws, firm: Firm) -> None:
    ok(firm.owner.put("/v1/settings", json={"opens": 0, "closes": 24, "working_days": [1, 2, 3, 4, 5, 6, 7]}))
    sent = firm.send("Passport")
    eventually(lambda: mail_state(sent) == "sent")
    scheduler, group = aws_backend.stack.client("scheduler"), aws_backend.stack.resource("JobAlarms")

    def has_schedule(job: Row) -> bool:
        # Named with its time, since a running job's lease may get a schedule under the same id.
        microseconds, job_id = job.sort.split("#")
        name = f"{job_id}.{int(microseconds) // 1_000_000}"
        return bool(scheduler.list_schedules(GroupName=group, NamePrefix=name)["Schedules"])

    eventually(lambda: all(map(has_schedule, jobs_of(sent))))
    job = sent.bring_first_reminder_forward()
    firm.mail(sent.email, "Reminder")
    eventually(lambda: not has_schedule(job))


def test_the_sweep_runs_a_job_whose_stream_record_was_lost(aws_backend: Aws, firm: Firm) -> None:
    email = new_address("client")
    with aws_backend.stack.stream_paused():
        ok(firm.owner.post("/v1/requests", json=ask(email, "Passport")), 201)
        sweep = aws_backend.stack.client("scheduler").get_schedule(Name=aws_backend.stack.resource("Sweep"))
        aws_backend.stack.invoke("worker", json.loads(sweep["Target"]["Input"]))
        firm.mail(email)
    firm.send("Payslip")  # By now the stream has caught up.
    assert len(aws_backend.mails(email)) == 1


def test_a_bad_stream_record_fails_alone(aws_backend: Aws) -> None:
    # Outside the job partitions, so that neither the sweep nor the real stream meets it.
    aws_backend.put_row(Row("unreadable", "job", 1, "not a record"))
    answer = aws_backend.stack.invoke("worker", events.written(("jobs#0", "gone"), ("unreadable", "job")))
    assert answer == {"batchItemFailures": [{"itemIdentifier": "1"}]}


def test_an_event_settles_an_unknown_outcome(aws_backend: Aws, firm: Firm) -> None:
    sent = firm.send("Passport")
    eventually(lambda: mail_state(sent) == "sent")
    [mail] = [row for row in events.rows_of(sent) if row.sort.startswith("part#mail#")]
    record = json.loads(mail.body)
    record["value"]["state"] = "unknown"
    aws_backend.put_row(replace(mail, body=json.dumps(record)))
    assert mail_state(sent) == "unknown"

    publish(aws_backend, events.ses_report("Send", sent))
    eventually(lambda: mail_state(sent) == "sent")
    assert len(aws_backend.mails(sent.email)) == 1


def test_a_bounce_stops_mail_until_the_address_is_corrected(aws_backend: Aws, firm: Firm) -> None:
    sent = firm.send("Passport")
    publish(aws_backend, events.ses_report("Bounce", sent, bounceType="Permanent"))
    eventually(lambda: sent.read()["undeliverable"] == "bounce")
    late = events.published(events.ses_report("Send", sent))
    assert aws_backend.stack.invoke("worker", late) == {"batchItemFailures": []}
    assert (sent.read()["undeliverable"], sent.read()["reminders"]["next_at"]) == ("bounce", None)

    again = ok(firm.owner.post("/v1/requests", json=ask(sent.email, "Payslip")), 201)
    eventually(lambda: ok(firm.owner.get(f"/v1/requests/{again['id']}"))["undeliverable"])
    corrected = new_address("client")
    assert sent.act("address", email=corrected)["undeliverable"] is None
    assert firm.mail(corrected).link != sent.link
    assert len(aws_backend.mails(sent.email)) == 1


def test_a_mistyped_domain_is_a_bounce(aws_backend: Aws, firm: Firm) -> None:
    sent = firm.send("Passport")
    failed = [{"emailAddress": sent.email, "action": "failed", "status": "5.4.4"}]
    publish(aws_backend, events.ses_report("Bounce", sent, bounceType="Transient", bouncedRecipients=failed))
    eventually(lambda: sent.read()["undeliverable"] == "bounce")
    assert sent.read()["reminders"]["next_at"] is None


def test_a_mail_that_ses_took_and_could_not_deliver_no_longer_shows_as_sent(
    aws_backend: Aws, firm: Firm
) -> None:
    sent = firm.send("Passport")
    eventually(lambda: mail_state(sent) == "sent")
    full = [{"emailAddress": sent.email, "action": "failed", "status": "5.2.2"}]
    bounce = events.ses_report("Bounce", sent, bounceType="Transient", bouncedRecipients=full)
    for report in (bounce, events.ses_report("Send", sent)):
        aws_backend.stack.invoke("worker", events.published(report))
        assert (mail_state(sent), sent.read()["undeliverable"]) == ("failed", None)


def test_mail_past_the_daily_limit_waits_and_holds_up_no_other_firm(aws_backend: Aws, firm: Firm) -> None:
    counts = f"w#{events.workspace_of(firm.send('Passport'))}#mail-count"
    [count] = [row for row in aws_backend.rows() if row.partition == counts]
    aws_backend.put_row(replace(count, body=json.dumps(json.loads(count.body) | {"value": 2000})))
    email = new_address("client")
    request = ok(firm.owner.post("/v1/requests", json=ask(email, "Payslip")), 201)["id"]
    eventually(
        lambda: any("daily_limit" in row.body for row in aws_backend.rows() if request in row.partition)
    )
    assert ok(firm.owner.get(f"/v1/requests/{request}"))["mails"][0]["state"] == "queued"
    Firm(aws_backend).send("Passport")
    assert aws_backend.mails(email) == []


def test_a_file_is_received_although_the_check_never_answers(aws_backend: Aws, firm: Firm) -> None:
    sent = firm.send("Bank statement")
    with aws_backend.stack.stopped("check"):
        file = sent.upload(0, "statement.pdf", papers.pdf(papers.BANK_STATEMENT), complete=False)
        for job in ("receive_upload", "await_findings"):
            [row] = eventually(lambda: [row for row in jobs_of(sent) if job in row.body])  # noqa: B023
            firm.put_job(json.loads(row.body)["value"]["job"])
        check = eventually(lambda: sent.file(file).get("check"))
    assert (sent.file(file)["status"], check["outcome"]) == ("pending", "not_checked")
    sqs, failures = aws_backend.stack.client("sqs"), aws_backend.stack.outputs["FailureQueue"]
    [message] = eventually(lambda: sqs.receive_message(QueueUrl=failures).get("Messages"))
    sqs.delete_message(QueueUrl=failures, ReceiptHandle=message["ReceiptHandle"])
    assert file in message["Body"]
