AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Sheaf collects documents from clients

# Names are built from the stack's, and not read from the resources, where a reference would be circular:
# the functions need the API's address and the bucket's name, and both of those invoke the functions.

Parameters:
  MailFrom:
    Description: The address that mail comes from. Its domain must be verified in SES.
    Type: String
    AllowedPattern: '[^@\s<>]+@[A-Za-z0-9.-]+'
    ConstraintDescription: must be an address. Write an international domain in Punycode, as SES does.
  AlarmEmail:
    Description: The address that alarms go to.
    Type: String
    AllowedPattern: '[^@\s<>]+@[^@\s<>]+'
  SignUp:
    Description: Whether anyone may create an account, and with it a workspace.
    Type: String
    AllowedValues: [closed, open]
    Default: closed
  Totp:
    Description: Whether every member must set up an authenticator app.
    Type: String
    AllowedValues: [optional, required]
    Default: optional
  DailyMailLimit:
    Description: Mails that one workspace may send in a day (UTC). The rest wait.
    Type: Number
    MinValue: 1
    Default: 2000
  MonthlyRequestLimit:
    Description: Requests that one workspace may send in a month (UTC). 0 is no limit.
    Type: Number
    MinValue: 0
    Default: 0
  StorageLimitMb:
    Description: Megabytes of clients' files that one workspace may hold. 0 is no limit.
    Type: Number
    MinValue: 0
    Default: 0
  DomainName:
    Description: A host name to serve Sheaf at, or empty for API Gateway's own address.
    Type: String
    AllowedPattern: '[a-z0-9.-]*'
    Default: ""
  CertificateArn:
    Description: An ACM certificate in this Region for DomainName.
    Type: String
    Default: ""
  OwnUrl:
    Description: With no DomainName, the Url that the first deployment gave. Assistants need it to connect by address.
    Type: String
    AllowedPattern: '(https?://[A-Za-z0-9.:/_-]*[a-z0-9])?'
    Default: ""
  RestoredTableStream:
    Description: Leave empty. After restoring the table from a backup, the ARN of the new table's stream.
    Type: String
    AllowedPattern: '(arn:[^/]+:table/[^/]+/stream/[^/]+)?'
    Default: ""
  LogDays:
    Description: How long logs are kept.
    Type: Number
    AllowedValues: [7, 14, 30, 90, 180, 365]
    Default: 30
  Emulator:
    Description: Leave empty. The tests give the address of their emulator.
    Type: String
    AllowedPattern: '(http://(localhost|127\.0\.0\.1):[0-9]+)?'
    Default: ""

Rules:
  DomainNeedsCertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: DomainName needs a CertificateArn.

Conditions:
  HasDomain: !Not [!Equals [!Ref DomainName, ""]]
  HasOwnUrl: !Not [!Equals [!Ref OwnUrl, ""]]
  IsRestored: !Not [!Equals [!Ref RestoredTableStream, ""]]
  OnAws: !Equals [!Ref Emulator, ""]
  SignUpIsClosed: !Equals [!Ref SignUp, closed]
  TotpIsRequired: !Equals [!Ref Totp, required]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [x86_64]
    MemorySize: 512
    Timeout: 29
    LoggingConfig: {LogFormat: JSON, LogGroup: !Ref Logs}
    Environment:
      Variables:
        SHEAF_BUCKET: &bucket-name !Sub ${AWS::StackName}-files-${AWS::AccountId}-${AWS::Region}
        SHEAF_MAX_MAILS_A_DAY: !Ref DailyMailLimit
        SHEAF_MAX_REQUESTS_A_MONTH: !Ref MonthlyRequestLimit
        SHEAF_MAX_STORAGE_MB: !Ref StorageLimitMb
        AWS_LAMBDA_HTTP_IGNORE_STAGE_IN_PATH: "true"

Resources:
  # ---- Data, all of which outlives the stack

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      StreamSpecification: {StreamViewType: KEYS_ONLY}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    DependsOn: [BucketMayInvokeCheck, BucketMayInvokeWorker]
    Properties:
      BucketName: *bucket-name
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      OwnershipControls:
        Rules: [{ObjectOwnership: BucketOwnerEnforced}]
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      VersioningConfiguration: {Status: Enabled}
      CorsConfiguration:
        CorsRules:
          - AllowedOrigins:
              - !If
                - HasDomain
                - !Sub https://${DomainName}
                - !If [OnAws, !Sub "https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}", !Ref Emulator]
            AllowedMethods: [GET, PUT]
            AllowedHeaders: [content-type, if-none-match]
            MaxAge: 3600
      # No rule expires anything under uploads/. The worker discards an abandoned upload, since only it can tell.
      LifecycleConfiguration:
        Rules:
          - Id: unfinished-writes
            Status: Enabled
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}
          - Id: archives
            Status: Enabled
            Prefix: archives/
            ExpirationInDays: 1
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          - Id: unanswered-briefs
            Status: Enabled
            Prefix: briefs/
            ExpirationInDays: 14
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          - Id: unrecorded-findings
            Status: Enabled
            Prefix: findings/
            ExpirationInDays: 14
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          # An outcome must not outlast its product.
          - Id: orders
            Status: Enabled
            Prefix: orders/
            ExpirationInDays: 2
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          - Id: outcomes
            Status: Enabled
            Prefix: outcomes/
            ExpirationInDays: 2
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          - Id: products
            Status: Enabled
            Prefix: products/
            ExpirationInDays: 4
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
      NotificationConfiguration:
        LambdaConfigurations:
          - Event: s3:ObjectCreated:*
            Filter: {S3Key: {Rules: [{Name: prefix, Value: uploads/}]}}
            Function: !GetAtt CheckFunction.Arn
          - Event: s3:ObjectCreated:*
            Filter: {S3Key: {Rules: [{Name: prefix, Value: findings/}]}}
            Function: !GetAtt WorkerFunction.Arn
          - Event: s3:ObjectCreated:*
            Filter: {S3Key: {Rules: [{Name: prefix, Value: orders/}]}}
            Function: !GetAtt CheckFunction.Arn
          - Event: s3:ObjectCreated:*
            Filter: {S3Key: {Rules: [{Name: prefix, Value: outcomes/}]}}
            Function: !GetAtt WorkerFunction.Arn

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Condition: OnAws # The emulator speaks plain HTTP.
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: TlsOnly
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  Secret:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: Links, sessions and lookups in the table depend on this value. Never rotate it.
      GenerateSecretString: {PasswordLength: 64, ExcludePunctuation: true}

  UserPool:
    Type: AWS::Cognito::UserPool
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      UserPoolName: !Ref AWS::StackName
      UserPoolTier: ESSENTIALS
      UsernameAttributes: [email]
      UsernameConfiguration: {CaseSensitive: false}
      AutoVerifiedAttributes: [email]
      UserAttributeUpdateSettings: {AttributesRequireVerificationBeforeUpdate: [email]}
      AccountRecoverySetting:
        RecoveryMechanisms: [{Name: verified_email, Priority: 1}]
      AdminCreateUserConfig:
        AllowAdminCreateUserOnly: !If [SignUpIsClosed, true, false]
      MfaConfiguration: !If [TotpIsRequired, "ON", OPTIONAL]
      EnabledMfas: [SOFTWARE_TOKEN_MFA]
      Policies:
        PasswordPolicy:
          MinimumLength: 12
          RequireLowercase: false
          RequireNumbers: false
          RequireSymbols: false
          RequireUppercase: false
          TemporaryPasswordValidityDays: 7

  # ---- The front door. It keeps no access log, because the path of a client's link is a secret.

  Api:
    Type: AWS::Serverless::Api
    Properties:
      Name: !Ref AWS::StackName
      StageName: live
      OpenApiVersion: 3.0.1
      EndpointConfiguration: {Type: REGIONAL}
      BinaryMediaTypes: ["*/*"]
      MethodSettings:
        - {ResourcePath: "/*", HttpMethod: "*", ThrottlingRateLimit: 500, ThrottlingBurstLimit: 1000}
      DefinitionBody:
        openapi: 3.0.1
        info: {title: !Ref AWS::StackName, version: "1"}
        paths:
          /: &to-api
            get: &api
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-api/invocations
            head: *api
            post: *api
            put: *api
            delete: *api
          /{proxy+}: *to-api
          /u/{proxy+}:
            get: &upload
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-upload/invocations
            head: *upload
            post: *upload
            put: *upload
            delete: *upload
          /agent/{proxy+}:
            get: &agent
              # The emulator looks for the key itself among the gateway's, which has only digests.
              security: [{LiveKey: []}, !If [OnAws, {MeteredKey: []}, !Ref AWS::NoValue]]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-agent/invocations
            head: *agent
            post: *agent
            put: *agent
            delete: *agent
        x-amazon-apigateway-api-key-source: AUTHORIZER
        components:
          securitySchemes:
            MeteredKey: {type: apiKey, name: x-api-key, in: header}
            LiveKey:
              type: apiKey
              name: Unused
              in: header
              x-amazon-apigateway-authtype: custom
              x-amazon-apigateway-authorizer:
                type: request
                authorizerUri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-authorizer/invocations
                authorizerResultTtlInSeconds: 0 # So that revoking counts from the next call.
        # What the gateway answers by itself, in the shape of Sheaf's own errors.
        x-amazon-apigateway-gateway-responses:
          UNAUTHORIZED:
            statusCode: 401
            responseParameters:
              gatewayresponse.header.Content-Type: "'application/problem+json'"
              # The gateway renames a function's own. An API cannot name its own address, so OwnUrl does.
              gatewayresponse.header.WWW-Authenticate: !If
                - HasDomain
                - !Sub "'Bearer resource_metadata=\"https://${DomainName}/.well-known/oauth-protected-resource\"'"
                - !If
                  - HasOwnUrl
                  - !Sub "'Bearer resource_metadata=\"${OwnUrl}/.well-known/oauth-protected-resource\"'"
                  - "'Bearer'"
            responseTemplates:
              application/json: >-
                {"status": 401, "title": "Unauthorized", "code": "invalid-key",
                "detail": "The key is missing, wrong, expired or revoked."}
          INVALID_API_KEY:
            statusCode: 403
            responseParameters:
              gatewayresponse.header.Content-Type: "'application/problem+json'"
            responseTemplates:
              application/json: >-
                {"status": 403, "title": "Forbidden", "code": "key-activating",
                "detail": "A new key can take a few minutes to start working. Try again then."}
          THROTTLED:
            statusCode: 429
            responseParameters:
              gatewayresponse.header.Content-Type: "'application/problem+json'"
              gatewayresponse.header.Retry-After: "'1'"
            responseTemplates:
              application/json: >-
                {"status": 429, "title": "Too Many Requests", "code": "rate-limited",
                "detail": "Too many calls. Wait a second, then try again."}

  Domain:
    Type: AWS::ApiGateway::DomainName
    Condition: HasDomain
    Properties:
      DomainName: !Ref DomainName
      EndpointConfiguration: {Types: [REGIONAL]}
      RegionalCertificateArn: !Ref CertificateArn
      SecurityPolicy: TLS_1_2

  DomainMapping:
    Type: AWS::ApiGateway::BasePathMapping
    Condition: HasDomain
    Properties:
      DomainName: !Ref Domain
      RestApiId: !Ref Api
      Stage: !Ref Api.Stage

  # ---- upload: a client's link

  UploadFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-upload
      CodeUri: .
      Role: !GetAtt UploadRole.Arn
      Environment: &app-environment
        Variables:
          SHEAF_TABLE: &table-name !If
            - IsRestored
            - !Select [1, !Split [/, !Sub "${RestoredTableStream}/"]]
            - !Ref Table
          SHEAF_SECRET_ARN: !GetAtt Secret.Id
          SHEAF_PUBLIC_URL: &public-url !If
            - HasDomain
            - !Sub https://${DomainName}
            - !If
              - OnAws
              - !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/live
              - !Sub ${Emulator}/_aws/execute-api/${Api}/live

  UploadRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: &assumed-by-lambda
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      Policies:
        - PolicyName: upload
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - &write-logs
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn
              - &read-secret
                Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !GetAtt Secret.Id
              - &use-table
                Effect: Allow
                Action:
                  - dynamodb:ConditionCheckItem
                  - dynamodb:DeleteItem
                  - dynamodb:GetItem
                  - dynamodb:PutItem
                  - dynamodb:Query
                Resource: &table !If
                  - IsRestored
                  - !Select [0, !Split [/stream/, !Ref RestoredTableStream]]
                  - !GetAtt Table.Arn
              - &list-files
                Effect: Allow
                Action: [s3:ListBucket, s3:ListBucketVersions]
                Resource: &bucket !Sub arn:${AWS::Partition}:s3:::${AWS::StackName}-files-${AWS::AccountId}-${AWS::Region}
              - &announce-uploads
                Effect: Allow
                Action: s3:PutObject
                Resource:
                  - &uploads !Join [/, [*bucket, uploads/*]]
                  - &briefs !Join [/, [*bucket, briefs/*]]
              - &discard-uploads
                Effect: Allow
                Action: s3:DeleteObjectVersion
                Resource:
                  - *uploads
                  - *briefs
                  - &findings !Join [/, [*bucket, findings/*]]
                  - &previews !Join [/, [*bucket, previews/*]]
                  - &orders !Join [/, [*bucket, orders/*]]
                  - &products !Join [/, [*bucket, products/*]]
                  - &outcomes !Join [/, [*bucket, outcomes/*]]
              - Effect: Allow
                Action: [s3:GetObject, s3:GetObjectVersion]
                Resource:
                  - *uploads
                  - &attachments !Join [/, [*bucket, attachments/*]]
                  - !Join [/, [*bucket, previews/*/thumbnail*]]

  ApiMayInvokeUpload:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref UploadFunction
      Principal: apigateway.amazonaws.com
      SourceArn: &any-route !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  # ---- api: the dashboard and the member API

  ApiFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-api
      CodeUri: .
      Role: !GetAtt ApiRole.Arn
      Environment:
        Variables:
          SHEAF_TABLE: *table-name
          SHEAF_SECRET_ARN: !GetAtt Secret.Id
          SHEAF_PUBLIC_URL: *public-url
          SHEAF_LOGIN_POOL: !Ref UserPool
          SHEAF_LOGIN_CLIENT: !Ref LoginClient
          SHEAF_LOGIN_ISSUER: !Sub https://cognito-idp.${AWS::Region}.amazonaws.com/${UserPool}
          SHEAF_LOGIN_KEYS_URL: !If
            - OnAws
            - !Sub https://cognito-idp.${AWS::Region}.amazonaws.com/${UserPool}/.well-known/jwks.json
            - !Sub ${Emulator}/${UserPool}/.well-known/jwks.json
          SHEAF_LOGIN_URL: !If
            - OnAws
            - !Sub https://${LoginDomain}.auth.${AWS::Region}.amazoncognito.com
            - !Ref Emulator

  ApiRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *assumed-by-lambda
      Policies:
        - PolicyName: api
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - *write-logs
              - *read-secret
              - *use-table
              - *list-files
              - *announce-uploads
              - *discard-uploads
              - Effect: Allow
                Action: [s3:GetObject, s3:GetObjectVersion]
                Resource:
                  - *uploads
                  - *previews
                  - *products
                  - *outcomes
                  - &archives !Join [/, [*bucket, archives/*]]
              - &attach {Effect: Allow, Action: [s3:GetObject, s3:PutObject], Resource: *attachments}
              - {Effect: Allow, Action: cognito-idp:AdminGetUser, Resource: !GetAtt UserPool.Arn}

  ApiMayInvokeApi:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref ApiFunction
      Principal: apigateway.amazonaws.com
      SourceArn: *any-route

  LoginClient:
    Type: AWS::Cognito::UserPoolClient
    Properties:
      UserPoolId: !Ref UserPool
      SupportedIdentityProviders: [COGNITO]
      AllowedOAuthFlowsUserPoolClient: true
      AllowedOAuthFlows: [code]
      # The last is asked for only while a member sets up an authenticator app.
      AllowedOAuthScopes: [openid, email, aws.cognito.signin.user.admin]
      ExplicitAuthFlows: [ALLOW_USER_SRP_AUTH, ALLOW_REFRESH_TOKEN_AUTH]
      CallbackURLs: [!Join [/, [*public-url, sign-in/return]]]
      LogoutURLs: [!Join [/, [*public-url, signed-out]]]
      PreventUserExistenceErrors: ENABLED
      # Sheaf keeps none of them, so these are Cognito's shortest, but for time to set up that app.
      AccessTokenValidity: 15
      IdTokenValidity: 5
      RefreshTokenValidity: 60
      TokenValidityUnits: {AccessToken: minutes, IdToken: minutes, RefreshToken: minutes}

  LoginDomain:
    Type: AWS::Cognito::UserPoolDomain
    Properties:
      UserPoolId: !Ref UserPool
      Domain: !Sub ${AWS::StackName}-${AWS::AccountId}
      ManagedLoginVersion: 2

  LoginStyle:
    Type: AWS::Cognito::ManagedLoginBranding
    Condition: OnAws # The emulator does not know this type.
    Properties:
      UserPoolId: !Ref UserPool
      ClientId: !Ref LoginClient
      UseCognitoProvidedValues: true

  # ---- agent: the agent API and MCP, behind an authorizer and a usage plan

  AgentFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-agent
      CodeUri: .
      Role: !GetAtt AgentRole.Arn
      Environment: *app-environment

  AgentRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *assumed-by-lambda
      Policies:
        - PolicyName: agent
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - *write-logs
              - *read-secret
              - *use-table
              - *attach
              - {Effect: Allow, Action: s3:GetObject, Resource: [*archives, *products, *outcomes]}
              - {Effect: Allow, Action: s3:ListBucket, Resource: *bucket}

  ApiMayInvokeAgent:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref AgentFunction
      Principal: apigateway.amazonaws.com
      SourceArn: *any-route

  AuthorizerFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-authorizer
      CodeUri: .
      Role: !GetAtt AuthorizerRole.Arn
      Timeout: 10
      Environment: *app-environment

  AuthorizerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *assumed-by-lambda
      Policies:
        - PolicyName: authorizer
          PolicyDocument:
            Version: "2012-10-17"
            Statement: [*write-logs, *read-secret, *use-table]

  ApiMayInvokeAuthorizer:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref AuthorizerFunction
      Principal: apigateway.amazonaws.com
      SourceArn: *any-route

  UsagePlan:
    Type: AWS::ApiGateway::UsagePlan
    Properties:
      UsagePlanName: !Ref AWS::StackName
      ApiStages: [{ApiId: !Ref Api, Stage: !Ref Api.Stage}]
      Throttle: {RateLimit: 10, BurstLimit: 100}

  # ---- check: opens strangers' files, so it has no table, no secret and no listing of the bucket

  CheckFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-check
      CodeUri: .
      Role: !GetAtt CheckRole.Arn
      MemorySize: 2048
      Timeout: 900
      EphemeralStorage: {Size: 2048}
      Environment:
        Variables:
          ORT_DISABLE_TELEMETRY: "1"

  CheckRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *assumed-by-lambda
      Policies:
        - PolicyName: check
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - *write-logs
              - &report-failures
                Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt Failures.Arn
              - {Effect: Allow, Action: s3:GetObject, Resource: [*uploads, *briefs, *orders, *attachments]}
              - {Effect: Allow, Action: s3:PutObject, Resource: [*findings, *previews, *outcomes]}
              - {Effect: Allow, Action: [s3:PutObject, s3:AbortMultipartUpload], Resource: *products}

  CheckRetries:
    Type: AWS::Lambda::EventInvokeConfig
    Properties:
      FunctionName: !Ref CheckFunction
      Qualifier: $LATEST
      MaximumRetryAttempts: 1
      DestinationConfig: &to-failures {OnFailure: {Destination: !GetAtt Failures.Arn}}

  BucketMayInvokeCheck:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref CheckFunction
      Principal: s3.amazonaws.com
      SourceAccount: !Ref AWS::AccountId
      SourceArn: *bucket

  # ---- worker: runs jobs, and is the only role that may send mail

  WorkerFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-worker
      CodeUri: .
      Role: !GetAtt WorkerRole.Arn
      MemorySize: 1024
      Timeout: 900
      Environment:
        Variables:
          SHEAF_TABLE: *table-name
          SHEAF_SECRET_ARN: !GetAtt Secret.Id
          SHEAF_PUBLIC_URL: *public-url
          SHEAF_MAIL_FROM: !Ref MailFrom
          SHEAF_MAIL_SET: !Ref MailSet
          SHEAF_USAGE_PLAN: !Ref UsagePlan
          SHEAF_ALLOW_PRIVATE_TARGETS: !If [OnAws, "false", "true"] # The tests' webhooks are on loopback.
          SHEAF_ALARM_GROUP: !Ref JobAlarms
          SHEAF_ALARM_ROLE: !GetAtt SchedulerRole.Arn
          SHEAF_ALARM_FUNCTION: &worker !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-worker
      Events:
        MailEvents:
          Type: SNS
          Properties: {Topic: !Ref MailEvents}

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *assumed-by-lambda
      Policies:
        - PolicyName: worker
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - *write-logs
              - *read-secret
              - *use-table
              - *list-files
              - *report-failures
              - Effect: Allow
                Action: [s3:GetObject, s3:GetObjectVersion, s3:DeleteObjectVersion]
                Resource: !Join [/, [*bucket, "*"]]
              - {Effect: Allow, Action: [s3:PutObject, s3:AbortMultipartUpload], Resource: [*archives, *uploads]}
              - {Effect: Allow, Action: s3:PutObject, Resource: [*briefs, *orders]}
              - Effect: Allow
                Action: [dynamodb:DescribeStream, dynamodb:GetRecords, dynamodb:GetShardIterator]
                Resource: &stream !If [IsRestored, !Ref RestoredTableStream, !GetAtt Table.StreamArn]
              - {Effect: Allow, Action: dynamodb:DescribeTable, Resource: *table}
              - &invoke-worker {Effect: Allow, Action: lambda:InvokeFunction, Resource: *worker}
              - {Effect: Allow, Action: [dynamodb:ListStreams, ses:GetSendQuota], Resource: "*"}
              # Any identity, because in the sandbox SES checks the recipient's as well as the sender's.
              - Effect: Allow
                Action: ses:SendRawEmail
                Resource: "*"
                Condition: {StringEqualsIgnoreCaseIfExists: {ses:FromAddress: !Ref MailFrom}} # Sheaf sends in lower case.
              - Effect: Allow
                Action: scheduler:CreateSchedule
                Resource: !Sub
                  - arn:${AWS::Partition}:scheduler:${AWS::Region}:${AWS::AccountId}:schedule/${Group}/*
                  - Group: !If [OnAws, !Ref JobAlarms, default] # The emulator takes every group for the default.
              - Effect: Allow
                Action: [apigateway:GET, apigateway:POST]
                Resource: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}::/apikeys
              - Effect: Allow
                Action: apigateway:DELETE
                Resource: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}::/apikeys/*
              - Effect: Allow
                Action: apigateway:POST
                Resource: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}::/usageplans/${UsagePlan}/keys
              - {Effect: Allow, Action: iam:PassRole, Resource: !GetAtt SchedulerRole.Arn}

  WorkerRetries:
    Type: AWS::Lambda::EventInvokeConfig
    Properties:
      FunctionName: !Ref WorkerFunction
      Qualifier: $LATEST
      MaximumRetryAttempts: 2
      DestinationConfig: *to-failures

  BucketMayInvokeWorker:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref WorkerFunction
      Principal: s3.amazonaws.com
      SourceAccount: !Ref AWS::AccountId
      SourceArn: *bucket

  # A record only wakes the worker, so one that keeps failing is soon left to the sweep.
  JobStream:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref WorkerFunction
      EventSourceArn: *stream
      StartingPosition: TRIM_HORIZON
      BatchSize: 50
      ParallelizationFactor: 1 # For each shard. A new account may have ten invocations in all.
      MaximumRetryAttempts: 3
      MaximumRecordAgeInSeconds: 3600
      FunctionResponseTypes: [ReportBatchItemFailures]
      DestinationConfig: *to-failures
      FilterCriteria:
        Filters:
          - Pattern: '{"eventName": ["INSERT", "MODIFY"], "dynamodb": {"Keys": {"pk": {"S": [{"prefix": "jobs#"}]}}}}'

  JobAlarms:
    Type: AWS::Scheduler::ScheduleGroup
    Properties:
      Name: !Sub ${AWS::StackName}-jobs

  Sweep:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(5 minutes)
      FlexibleTimeWindow: {Mode: "OFF"}
      Target:
        Arn: !GetAtt WorkerFunction.Arn
        RoleArn: !GetAtt SchedulerRole.Arn
        Input: '{"task": "sweep"}'
        RetryPolicy: {MaximumRetryAttempts: 0}

  SchedulerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: scheduler.amazonaws.com}
            Condition: &from-this-account {StringEquals: {aws:SourceAccount: !Ref AWS::AccountId}}
      Policies:
        - PolicyName: wake-worker
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - *invoke-worker

  MailSet:
    Type: AWS::SES::ConfigurationSet
    Properties:
      Name: !Ref AWS::StackName
      # Where the account tracks engagement, SES would send each secret link through a redirect of its own.
      VdmOptions: {DashboardOptions: {EngagementMetrics: DISABLED}}

  MailEvents:
    Type: AWS::SNS::Topic

  SesMayPublishMailEvents:
    Type: AWS::SNS::TopicPolicy
    Properties:
      Topics: [!Ref MailEvents]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sns:Publish
            Principal: {Service: ses.amazonaws.com}
            Resource: !Ref MailEvents
            Condition: *from-this-account

  # Open and click events would turn tracking on as well.
  MailEventDestination:
    Type: AWS::SES::ConfigurationSetEventDestination
    DependsOn: SesMayPublishMailEvents
    Properties:
      ConfigurationSetName: !Ref MailSet
      EventDestination:
        Enabled: true
        MatchingEventTypes: [send, reject, delivery, bounce, complaint]
        SnsDestination: {TopicARN: !Ref MailEvents}

  # ---- Operations

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  Failures:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  Operator:
    Type: AWS::SNS::Topic
    Properties:
      Subscription: [{Protocol: email, Endpoint: !Ref AlarmEmail}]

  LoggedErrors:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref Logs
      # The runtime's own lines are left out: it logs each key that the authorizer refuses as an error, and a
      # real failure of an invocation reaches another alarm.
      FilterPattern: '{ $.level = "ERROR" && $.target = "sheaf*" }'
      MetricTransformations:
        - {MetricNamespace: !Sub "Sheaf/${AWS::StackName}", MetricName: LoggedErrors, MetricValue: "1"}

  LoggedErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A function logged an error, such as a job that failed for good or a mail that SES refused.
      Namespace: !Sub Sheaf/${AWS::StackName}
      MetricName: LoggedErrors
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Operator]

  ServerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Callers are getting 5xx answers.
      Namespace: AWS/ApiGateway
      MetricName: 5XXError
      Dimensions: [{Name: ApiName, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 2
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Operator]

  FailuresAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The check or the worker gave up on an event, which is now in the failure queue.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt Failures.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Operator]

  WorkerBehindAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The worker is more than 20 minutes behind the table's stream.
      Namespace: AWS/Lambda
      MetricName: IteratorAge
      Dimensions: [{Name: FunctionName, Value: !Ref WorkerFunction}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1200000
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Operator]

  WorkerSilentAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The worker has not run for half an hour, so the sweep has stopped.
      Namespace: AWS/Lambda
      MetricName: Invocations
      Dimensions: [{Name: FunctionName, Value: !Ref WorkerFunction}]
      Statistic: Sum
      Period: 1800
      EvaluationPeriods: 1
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: [!Ref Operator]

  BounceRateAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Over 3% of the account's mail bounces. AWS reviews an account at 5%.
      Namespace: AWS/SES
      MetricName: Reputation.BounceRate
      Statistic: Maximum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0.03
      TreatMissingData: ignore
      AlarmActions: [!Ref Operator]

  ComplaintRateAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Over 0.05% of the account's mail is reported as spam. AWS reviews an account at 0.1%.
      Namespace: AWS/SES
      MetricName: Reputation.ComplaintRate
      Statistic: Maximum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0.0005
      TreatMissingData: ignore
      AlarmActions: [!Ref Operator]

Outputs:
  Url:
    Description: Where members sign in.
    Value: *public-url
  DomainTarget:
    Condition: HasDomain
    Description: Point DomainName here, with a CNAME or an alias record.
    Value: !GetAtt Domain.RegionalDomainName
  UserPoolId:
    Value: !Ref UserPool
  TableName:
    Value: *table-name
  BucketName:
    Value: !Ref Bucket
  SecretArn:
    Value: !GetAtt Secret.Id
  LogGroup:
    Value: !Ref Logs
  FailureQueue:
    Value: !Ref Failures
