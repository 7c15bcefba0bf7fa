//! The store on DynamoDB: one table, with no index.

use std::{collections::HashMap, time::Duration};

use async_trait::async_trait;
use aws_sdk_dynamodb::{
    Client, Config,
    config::retry::RetryConfig,
    error::{BuildError, ProvideErrorMetadata},
    operation::transact_write_items::TransactWriteItemsError,
    types::{AttributeValue, ConditionCheck, Delete, Put, TransactWriteItem},
};
use jiff::Timestamp;
use sheaf_app::ports::{
    CommitError, Direction, Expect, ItemKey, PortError, Range, RangePage, Store, StoreItem,
    Transaction, Write,
};

use crate::{
    Account,
    failure::{SdkFailure, fault, was_refused},
};

const PATIENCE: Duration = Duration::from_secs(4);
/// The codes that mean "nothing was written; try again", for a whole call or for one of its items.
const BUSY: [&str; 6] = [
    "ProvisionedThroughputExceeded",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "ThrottlingError",
    "ThrottlingException",
    "TransactionConflict",
];

type Attributes = HashMap<String, AttributeValue>;

pub struct Table {
    client: Client,
    name: String,
}

impl Table {
    pub fn new(account: &Account, name: String) -> Self {
        Self {
            client: Client::new(&account.config(PATIENCE)),
            name,
        }
    }

    /// A table that was restored from a backup is a new one, and so younger than what it holds.
    pub async fn created_at(&self) -> Result<Timestamp, PortError> {
        let call = self.client.describe_table().table_name(&self.name);
        let described = call
            .send()
            .await
            .map_err(|failure| fault("DescribeTable", &failure))?;
        let time = described.table.and_then(|table| table.creation_date_time);
        Timestamp::from_second(
            time.ok_or_else(|| PortError::other("DescribeTable: no time of creation"))?
                .secs(),
        )
        .map_err(PortError::other)
    }

    fn action(&self, write: &Write) -> Result<TransactWriteItem, BuildError> {
        let (condition, values) = match write.expect() {
            Expect::Anything => (None, None),
            Expect::Absent => (Some("attribute_not_exists(pk)".to_owned()), None),
            Expect::Revision(revision) => (
                Some("stamp = :stamp".to_owned()),
                Some([(":stamp".to_owned(), number(revision))].into()),
            ),
        };
        let action = TransactWriteItem::builder();
        let action = match write {
            Write::Put(item, _) => action.put(
                Put::builder()
                    .table_name(&self.name)
                    .set_item(Some(item_attributes(item)))
                    .set_condition_expression(condition)
                    .set_expression_attribute_values(values)
                    .build()?,
            ),
            Write::Delete(key, _) => action.delete(
                Delete::builder()
                    .table_name(&self.name)
                    .set_key(Some(key_attributes(&key.partition, &key.sort)))
                    .set_condition_expression(condition)
                    .set_expression_attribute_values(values)
                    .build()?,
            ),
            Write::Check(key, _) => action.condition_check(
                ConditionCheck::builder()
                    .table_name(&self.name)
                    .set_key(Some(key_attributes(&key.partition, &key.sort)))
                    .set_condition_expression(condition)
                    .set_expression_attribute_values(values)
                    .build()?,
            ),
        };
        Ok(action.build())
    }
}

#[async_trait]
impl Store for Table {
    async fn get(&self, key: &ItemKey) -> Result<Option<StoreItem>, PortError> {
        let key = key_attributes(&key.partition, &key.sort);
        let call = self
            .client
            .get_item()
            .table_name(&self.name)
            .set_key(Some(key))
            .consistent_read(true);
        call.send()
            .await
            .map_err(|failure| fault("GetItem", &failure))?
            .item
            .map(item)
            .transpose()
    }

    async fn range(&self, range: &Range) -> Result<RangePage, PortError> {
        // DynamoDB calls this an error.
        if range.first > range.last {
            return Ok(RangePage {
                items: Vec::new(),
                resume_after: None,
            });
        }
        let call = self
            .client
            .query()
            .table_name(&self.name)
            .key_condition_expression("pk = :partition AND sk BETWEEN :first AND :last")
            .expression_attribute_values(":partition", text(&range.partition))
            .expression_attribute_values(":first", text(&range.first))
            .expression_attribute_values(":last", text(&range.last))
            .set_exclusive_start_key(
                range
                    .after
                    .as_ref()
                    .map(|sort| key_attributes(&range.partition, sort)),
            )
            .scan_index_forward(range.direction == Direction::Ascending)
            .limit(range.limit.try_into().unwrap_or(i32::MAX))
            .consistent_read(true);
        let page = call
            .send()
            .await
            .map_err(|failure| fault("Query", &failure))?;
        Ok(RangePage {
            items: page
                .items
                .into_iter()
                .flatten()
                .map(item)
                .collect::<Result<_, _>>()?,
            resume_after: page
                .last_evaluated_key
                .and_then(|mut key| take_text(&mut key, "sk")),
        })
    }

    async fn commit(&self, transaction: &Transaction) -> Result<(), CommitError> {
        let actions = transaction
            .writes()
            .iter()
            .map(|write| self.action(write))
            .collect::<Result<_, _>>();
        let actions = actions.map_err(|error| CommitError::Failed(PortError::other(error)))?;
        let once = Config::builder().retry_config(RetryConfig::disabled());
        let call = self
            .client
            .transact_write_items()
            .set_transact_items(Some(actions));
        call.customize()
            .config_override(once)
            .send()
            .await
            .map(drop)
            .map_err(|failure| outcome(&failure))
    }
}

fn outcome(failure: &SdkFailure<TransactWriteItemsError>) -> CommitError {
    let codes: Vec<&str> = match failure.as_service_error() {
        Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) => cancelled
            .cancellation_reasons()
            .iter()
            .filter_map(|reason| reason.code())
            .collect(),
        _ => failure.code().into_iter().collect(),
    };
    let fault = fault("TransactWriteItems", failure);
    if codes.contains(&"ConditionalCheckFailed") {
        CommitError::ConditionFailed
    } else if codes.iter().any(|code| BUSY.contains(code)) {
        CommitError::Contended
    } else if was_refused(failure) && !codes.contains(&"TransactionInProgressException") {
        CommitError::Failed(fault)
    } else {
        CommitError::Unknown(fault)
    }
}

fn key_attributes(partition: &str, sort: &str) -> Attributes {
    [
        ("pk".to_owned(), text(partition)),
        ("sk".to_owned(), text(sort)),
    ]
    .into()
}

fn item_attributes(item: &StoreItem) -> Attributes {
    let mut attributes = key_attributes(&item.key.partition, &item.key.sort);
    attributes.insert("stamp".to_owned(), number(item.revision));
    attributes.insert("body".to_owned(), text(&item.body));
    attributes.extend(
        item.expires_at
            .map(|at| ("expires".to_owned(), number(at.as_second()))),
    );
    attributes
}

fn item(mut attributes: Attributes) -> Result<StoreItem, PortError> {
    let mut read = || {
        Some(StoreItem {
            key: ItemKey {
                partition: take_text(&mut attributes, "pk")?,
                sort: take_text(&mut attributes, "sk")?,
            },
            body: take_text(&mut attributes, "body")?,
            revision: read_number(&attributes, "stamp")?,
            expires_at: read_number(&attributes, "expires")
                .and_then(|at| Timestamp::from_second(at).ok()),
        })
    };
    read().ok_or_else(|| PortError::other("the table holds an item that Sheaf did not write"))
}

fn text(value: &str) -> AttributeValue {
    AttributeValue::S(value.to_owned())
}

fn number(value: i64) -> AttributeValue {
    AttributeValue::N(value.to_string())
}

fn take_text(attributes: &mut Attributes, name: &str) -> Option<String> {
    if let AttributeValue::S(text) = attributes.remove(name)? {
        Some(text)
    } else {
        None
    }
}

fn read_number(attributes: &Attributes, name: &str) -> Option<i64> {
    attributes.get(name)?.as_n().ok()?.parse().ok()
}
