//! The events that invoke the worker and the check. Any of them may come twice, late or never.
//!
//! Only the few fields that are read are declared. The S3, SNS and DynamoDB types of `aws_lambda_events`
//! would add nine crates, among them a second date library, and about 20 CPU seconds to a build.

use serde::{Deserialize, Serialize};
use sheaf_app::{
    files::{FINDINGS, FileAddress, ORDERS, OUTCOMES, UPLOADS},
    mail::MailEvent,
    ports::{ItemKey, MailTag},
};

use crate::mail::report;

#[derive(Deserialize)]
#[serde(transparent)]
pub struct Trigger(Shape);

/// One thing that an event tells, in Sheaf's terms.
#[derive(Debug, PartialEq, Eq)]
pub enum Occurrence {
    Called(WorkerCall),
    /// `sequence` names the stream record, for reporting that it failed.
    JobWritten {
        row: ItemKey,
        sequence: String,
    },
    Uploaded(FileAddress),
    Checked(FileAddress),
    Ordered(FileAddress),
    Made(FileAddress),
    Mail(MailTag, MailEvent),
}

/// What a schedule, another worker or the operator asks of a worker. What a schedule stores holds ids alone.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "task", rename_all = "snake_case")]
pub enum WorkerCall {
    Wake {
        row: ItemKey,
    },
    /// A slow job is due, and no worker is on shift.
    Shift,
    Sweep,
    ResetPasskeys {
        email: String,
    },
}

impl Trigger {
    pub fn occurrences(self) -> Vec<Occurrence> {
        match self.0 {
            Shape::Schedule(call) => vec![Occurrence::Called(call)],
            Shape::Batch { records } => {
                records.into_iter().filter_map(Record::occurrence).collect()
            }
            Shape::Trial { event: Trial::S3 } => Vec::new(),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "PascalCase")]
enum Shape {
    Schedule(WorkerCall),
    Batch { records: Vec<Record> },
    Trial { event: Trial },
}

#[derive(Deserialize)]
enum Trial {
    #[serde(rename = "s3:TestEvent")]
    S3,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Record {
    Stream {
        dynamodb: Change,
    },
    Storage {
        s3: Storage,
    },
    Topic {
        #[serde(rename = "Sns")]
        sns: Notification,
    },
}

impl Record {
    fn occurrence(self) -> Option<Occurrence> {
        match self {
            Self::Stream {
                dynamodb:
                    Change {
                        keys: Keys { pk, sk },
                        sequence_number,
                    },
            } => {
                let (Attribute::S(partition), Attribute::S(sort)) = (pk, sk);
                let sequence = sequence_number;
                Some(Occurrence::JobWritten {
                    row: ItemKey { partition, sort },
                    sequence,
                })
            }
            Self::Storage {
                s3: Storage { object },
            } => {
                let (key, _) = url::form_urlencoded::parse(object.key.as_bytes()).next()?;
                let (folder, _) = key.split_once('/')?;
                let address = FileAddress::parse(folder, &key)?;
                match folder {
                    UPLOADS => Some(Occurrence::Uploaded(address)),
                    FINDINGS => Some(Occurrence::Checked(address)),
                    ORDERS => Some(Occurrence::Ordered(address)),
                    OUTCOMES => Some(Occurrence::Made(address)),
                    _ => None,
                }
            }
            Self::Topic { sns } => {
                report::read(&sns.message).map(|(tag, event)| Occurrence::Mail(tag, event))
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Change {
    keys: Keys,
    sequence_number: String,
}

#[derive(Deserialize)]
struct Keys {
    pk: Attribute,
    sk: Attribute,
}

#[derive(Deserialize)]
enum Attribute {
    S(String),
}

#[derive(Deserialize)]
struct Storage {
    object: Object,
}

#[derive(Deserialize)]
struct Object {
    key: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Notification {
    message: String,
}
