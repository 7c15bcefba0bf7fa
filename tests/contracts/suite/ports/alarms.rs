//! Only AWS has alarms: the embedded worker keeps its own timer.

use aws_sdk_scheduler::{
    Client, operation::get_schedule::GetScheduleOutput, types::ActionAfterCompletion,
};
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use sheaf_app::ports::Alarms;
use sheaf_aws::{
    AlarmTarget, Scheduler,
    lambda::{Occurrence, Trigger, WorkerCall},
};

use crate::{
    emulator,
    samples::{key, new_id},
};

/// The schedules that result from setting one job's alarm for each of these times.
async fn schedules(times: &[&str]) -> Vec<GetScheduleOutput> {
    let client = Client::new(&emulator::config());
    let group = emulator::new_name();
    let job = new_id();
    client
        .create_schedule_group()
        .name(&group)
        .send()
        .await
        .unwrap();
    let function = "arn:aws:lambda:us-east-1:000000000000:function:worker".to_owned();
    let role = "arn:aws:iam::000000000000:role/scheduler".to_owned();
    let alarms = Scheduler::new(
        &emulator::account(),
        AlarmTarget {
            group: group.clone(),
            function,
            role,
        },
    );
    for time in times {
        alarms
            .set(job, &key("job"), time.parse().unwrap())
            .await
            .unwrap();
    }
    let mut found = Vec::new();
    for summary in client
        .list_schedules()
        .group_name(&group)
        .send()
        .await
        .unwrap()
        .schedules
    {
        found.push(
            client
                .get_schedule()
                .group_name(&group)
                .set_name(summary.name)
                .send()
                .await
                .unwrap(),
        );
    }
    found
}

#[tokio::test]
async fn an_alarm_wakes_its_row_once_and_never_early() {
    let [schedule] = &schedules(&["2100-01-02T03:04:05.001Z"]).await[..] else {
        panic!("one schedule")
    };
    assert_eq!(
        schedule.schedule_expression(),
        Some("at(2100-01-02T03:04:06)")
    );
    assert_eq!(
        schedule.action_after_completion(),
        Some(&ActionAfterCompletion::Delete)
    );
    let event: Trigger = serde_json::from_str(schedule.target().unwrap().input().unwrap()).unwrap();
    assert_eq!(
        event.occurrences(),
        [Occurrence::Called(WorkerCall::Wake { row: key("job") })]
    );
}

#[tokio::test]
async fn the_same_alarm_is_set_once_and_a_later_one_beside_it() {
    let times = [
        "2100-01-01T00:00:00Z",
        "2100-01-01T00:00:00Z",
        "2100-01-02T00:00:00Z",
    ];
    assert_eq!(schedules(&times).await.len(), 2);
}

#[tokio::test]
async fn a_time_that_has_passed_is_moved_into_the_future() {
    let before = TimeZone::UTC.to_datetime(Timestamp::now());
    let set = schedules(&["2001-01-01T00:00:00Z"]).await;
    assert!(
        DateTime::strptime(
            "at(%Y-%m-%dT%H:%M:%S)",
            set[0].schedule_expression().unwrap()
        )
        .unwrap()
            > before
    );
}
