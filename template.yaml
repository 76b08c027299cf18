AWSTemplateFormatVersion: "2010-09-09"
Description: askbook, an assistant that answers only from your books
Transform:
  # Fills in parameters first. Without it SAM misses a changed parameter, and the API keeps calling the old version.
  - AWS::LanguageExtensions
  - AWS::Serverless-2016-10-31

Parameters:
  AllowedOrigins:
    Type: String
    Description: The sites whose pages may call the API, separated by commas, or * for any.
    AllowedPattern: '\*|https?://[a-z0-9.-]+(:\d+)?(,https?://[a-z0-9.-]+(:\d+)?)*'
    ConstraintDescription: must be * or origins such as https://me.github.io, in lower case, with no path, last slash or space
  BaseUrl:
    Type: String
    Default: ""
    Description: The address of the book's site, for links from an uploaded book. Empty gives relative links.
    AllowedPattern: '(https?://\S+)?'
    ConstraintDescription: must be empty or start with http:// or https://
  SiteUrl:
    Type: String
    Default: ""
    Description: A site or sitemap to crawl on a schedule. Leave it empty if you upload the book.
    AllowedPattern: '(https?://\S+)?'
    ConstraintDescription: must be empty or start with http:// or https://
  CrawlSchedule:
    Type: String
    # A rate() fires as soon as it is created, which may be before the keys are stored.
    Default: cron(17 4 * * ? *)
    Description: When to crawl SiteUrl and the other books that came from a site, as an EventBridge cron() or rate().
    AllowedPattern: '(rate|cron)\(.+\)'
  MemorySize:
    Type: String
    Default: "2048"
    AllowedValues: ["512", "1024", "2048", "3008", "4096"]
    Description: The most memory of any function, in MB. Some new accounts allow only 512.
  DailyAnswers:
    Type: Number
    Default: 500
    MinValue: 0
    Description: The most questions a day that may make paid calls. Later ones get quoted answers.
  ReaderPerMinute:
    Type: String
    Default: ""
    Description: The most requests a minute from one address. Empty is 60. A lecture hall often shares one address.
    AllowedPattern: '\d*'
  RequestsPerSecond:
    Type: Number
    Default: 10
    MinValue: 1
    MaxValue: 10000
    Description: The steady rate for each HTTP method, from all readers together, above which the gateway refuses.
  AlarmEmail:
    Type: String
    Default: ""
    Description: Where to send alarms. Empty sends none.
    AllowedPattern: '([^@\s]+@[^@\s]+)?'
  QuestionLog:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Whether to keep readers' questions for `askbook insights`.
  LogDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 180, 365]
    Description: How long CloudWatch keeps the logs.
  SnapStart:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Start the query function from a snapshot. The snapshot is billed for as long as it is kept.
  Verifier:
    Type: String
    Default: judge
    AllowedValues: [judge, auto, "off"]
    Description: Whether a second call to the language model checks each claim against the book. auto is judge.
  Multilingual:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Publish every book with multilingual search models. With false, each book's askbook.toml decides.
  TokenIssuer:
    Type: String
    Default: ""
    Description: The iss of an OpenID Connect provider whose tokens readers must have. Empty asks for none.
  TokenAudience:
    Type: String
    Default: ""
    Description: The aud of that provider's tokens.
  TokenClaims:
    Type: String
    Default: ""
    Description: Claims that a token must also have, such as hd=example.edu,groups=cs101.
    AllowedPattern: '([^=,]+=[^,]+(,[^=,]+=[^,]+)*)?'
    ConstraintDescription: must be empty or name=value pairs with commas between
  JwksUrl:
    Type: String
    Default: ""
    Description: The address of that provider's keys. Empty finds it from TokenIssuer.
    AllowedPattern: '(https://\S+)?'
    ConstraintDescription: must be empty or start with https://
  SecretArn:
    Type: String
    Default: ""
    Description: A Secrets Manager secret that holds the keys as JSON. Empty reads them from SSM Parameter Store.
    AllowedPattern: '(arn:[\w-]+:secretsmanager:[^\s*?]+-\w{6})?'
    ConstraintDescription: must be empty or a secret's whole ARN, with its six last characters
  QdrantReadOnly:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Let only publishing read QDRANT_API_KEY, from SSM even with SecretArn. Store QDRANT_READ_API_KEY first.
  OpenAiModel:
    Type: String
    Default: ""
    Description: An OpenAI-compatible model that writes answers when Gemini is down or has no key.
  OpenAiEmbedModel:
    Type: String
    Default: ""
    Description: An OpenAI-compatible model that embeds in place of Cohere or Gemini.
  OpenAiBaseUrl:
    Type: String
    Default: https://api.openai.com/v1
    Description: The endpoint of those two models.
    AllowedPattern: 'https?://\S+'
  GitHubSubject:
    Type: String
    Default: ""
    Description: The OIDC subject of the GitHub workflow that may publish. Empty makes no role. Some new accounts may not set it.
    AllowedPattern: '(repo:[^*?/:]+/[^*?/:]+:\S+)?'
    ConstraintDescription: must be empty or name one repository, as in repo:me/book:ref:refs/heads/main
  GitHubProviderExists:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Whether this account already has GitHub's OIDC provider. It can have only one.

Rules:
  IssuerNeedsAudience:
    RuleCondition: !Not [!Equals [!Ref TokenIssuer, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref TokenAudience, ""]]
        AssertDescription: TokenIssuer needs TokenAudience too
  SignInNeedsIssuer:
    RuleCondition: !Equals [!Ref TokenIssuer, ""]
    Assertions:
      - Assert: !Equals [!Ref JwksUrl, ""]
        AssertDescription: JwksUrl needs TokenIssuer too
      - Assert: !Equals [!Ref TokenClaims, ""]
        AssertDescription: TokenClaims needs TokenIssuer too

Mappings:
  # What fits in each MemorySize: memory in MB, limits in MiB. 1769 MB is one whole processor. Clean holds an upload
  # and a parser at once. Query's disk holds two editions' indexes, and SnapStart allows it only 512 MB.
  Sizes:
    "512": {Embed: 512, Query: 512, Disk: 512, Upload: "64", Book: "32", File: "50", Parser: "280", Index: "100", SnapStartIndex: "100"}
    "1024": {Embed: 1024, Query: 1024, Disk: 512, Upload: "200", Book: "64", File: "200", Parser: "500", Index: "200", SnapStartIndex: "200"}
    "2048": {Embed: 1024, Query: 1769, Disk: 1024, Upload: "400", Book: "128", File: "200", Parser: "1200", Index: "400", SnapStartIndex: "200"}
    "3008": {Embed: 1024, Query: 3008, Disk: 2048, Upload: "400", Book: "128", File: "200", Parser: "2000", Index: "600", SnapStartIndex: "200"}
    "4096": {Embed: 1024, Query: 4096, Disk: 2048, Upload: "400", Book: "128", File: "200", Parser: "3000", Index: "800", SnapStartIndex: "200"}

Conditions:
  IsMultilingual: !Equals [!Ref Multilingual, "true"]
  UsesSecret: !Not [!Equals [!Ref SecretArn, ""]]
  QueryOnlyReads: !Equals [!Ref QdrantReadOnly, "true"]
  SendsAlarms: !Not [!Equals [!Ref AlarmEmail, ""]]
  UsesSnapStart: !Equals [!Ref SnapStart, "true"]
  EmbedsWithOpenAi: !Not [!Equals [!Ref OpenAiEmbedModel, ""]]
  UsesOpenAi: !Or [!Condition EmbedsWithOpenAi, !Not [!Equals [!Ref OpenAiModel, ""]]]
  TrustsGitHub: !Not [!Equals [!Ref GitHubSubject, ""]]
  NeedsGitHubProvider: !And [!Condition TrustsGitHub, !Equals [!Ref GitHubProviderExists, "false"]]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [arm64]
    Handler: app.handler
    Tracing: Active
    Layers: [!Ref CoreLayer]
    Environment:
      Variables:
        # Add any other setting here. Never add a key: keys are read from ASKBOOK_SECRETS at run time.
        ASKBOOK_SECRETS: !If [UsesSecret, !Ref SecretArn, !Sub "/askbook/${AWS::StackName}"]
        ASKBOOK_WRITE_SECRETS: !If [QueryOnlyReads, !Sub "/askbook/${AWS::StackName}", ""]
        ASKBOOK_TABLE: !Ref Table
        ASKBOOK_WORK_BUCKET: !Ref WorkBucket
        ASKBOOK_EMBEDDER: !If [EmbedsWithOpenAi, openai, auto]
        ASKBOOK_MULTILINGUAL: !If [IsMultilingual, "true", ""]
        ASKBOOK_MAX_UPLOAD_MB: !FindInMap [Sizes, !Ref MemorySize, Upload]
        ASKBOOK_MAX_BOOK_MB: !FindInMap [Sizes, !Ref MemorySize, Book]
        ASKBOOK_MAX_FILE_MB: !FindInMap [Sizes, !Ref MemorySize, File]
        ASKBOOK_MAX_PARSER_MB: !FindInMap [Sizes, !Ref MemorySize, Parser]
        ASKBOOK_INDEX_MIB: !If [UsesSnapStart, !FindInMap [Sizes, !Ref MemorySize, SnapStartIndex], !FindInMap [Sizes, !Ref MemorySize, Index]]
        ASKBOOK_OPENAI_EMBED_MODEL: !Ref OpenAiEmbedModel
        PYDANTIC_DISABLE_PLUGINS: __all__  # There are none, and looking for them slows a cold start.
        OPENAI_BASE_URL: !Ref OpenAiBaseUrl
        POWERTOOLS_METRICS_NAMESPACE: askbook
        POWERTOOLS_SERVICE_NAME: !Ref AWS::StackName

Resources:
  # ---- Stores

  SourceBucket:
    Type: AWS::S3::Bucket
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      NotificationConfiguration:
        EventBridgeConfiguration: {EventBridgeEnabled: true}
      LifecycleConfiguration:
        Rules:
          - {Id: unfinished, Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}}

  WorkBucket:
    Type: AWS::S3::Bucket
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      # The instructor's page uploads to presigned URLs. Their signature is the permission, whatever the origin.
      CorsConfiguration:
        CorsRules: [{AllowedMethods: [PUT], AllowedOrigins: ["*"], AllowedHeaders: ["*"], MaxAge: 7200}]
      LifecycleConfiguration:
        # editions/ and vectors/ never expire: a lost collection is rebuilt from them.
        Rules:
          - {Id: runs, Status: Enabled, Prefix: runs/, ExpirationInDays: 7}
          - {Id: crawl, Status: Enabled, Prefix: crawl/, ExpirationInDays: 30}

  SourceBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref SourceBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt SourceBucket.Arn, !Sub "${SourceBucket.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  WorkBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref WorkBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt WorkBucket.Arn, !Sub "${WorkBucket.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  Table:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: pk, AttributeType: S}, {AttributeName: sk, AttributeType: S}]
      KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
      TimeToLiveSpecification: {AttributeName: expires_at, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  # ---- Code. layers/Makefile builds each layer and function from layers/packages.toml.

  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: arm64, ContextPath: layers, WorkingDirectory: .}
    Properties:
      LayerName: !Sub ${AWS::StackName}-core
      ContentUri: layers/core
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete
      PublishLambdaVersion: true

  CohereLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: arm64, ContextPath: layers, WorkingDirectory: .}
    Properties:
      LayerName: !Sub ${AWS::StackName}-cohere
      ContentUri: layers/cohere
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete
      PublishLambdaVersion: true

  GeminiLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: arm64, ContextPath: layers, WorkingDirectory: .}
    Properties:
      LayerName: !Sub ${AWS::StackName}-gemini
      ContentUri: layers/gemini
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete
      PublishLambdaVersion: true

  QdrantLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: arm64, ContextPath: layers, WorkingDirectory: .}
    Properties:
      LayerName: !Sub ${AWS::StackName}-qdrant
      ContentUri: layers/qdrant
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete
      PublishLambdaVersion: true

  OpenAiLayer:
    Type: AWS::Serverless::LayerVersion
    Condition: UsesOpenAi
    Metadata: {BuildMethod: makefile, BuildArchitecture: arm64, ContextPath: layers, WorkingDirectory: .}
    Properties:
      LayerName: !Sub ${AWS::StackName}-openai
      ContentUri: layers/openai
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete
      PublishLambdaVersion: true

  # ---- What asks for a publish

  UploadRule:
    Type: AWS::Events::Rule
    Properties:
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created, Object Deleted]
        detail: {bucket: {name: [!Ref SourceBucket]}}
      Targets:
        - {Id: queue, Arn: !GetAtt Queue.Arn, DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}}

  CrawlRule:
    Type: AWS::Events::Rule
    Properties:
      ScheduleExpression: !Ref CrawlSchedule
      Targets:
        - Id: queue
          Arn: !GetAtt Queue.Arn
          Input: '{"detail-type": "Crawl"}'
          DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}

  CheckRule:
    Type: AWS::Events::Rule
    Properties:
      ScheduleExpression: cron(47 5 * * ? *)
      Targets:
        - Id: queue
          Arn: !GetAtt Queue.Arn
          Input: '{"detail-type": "Check"}'
          DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}

  # The flow records its own failures, but cannot when it is stopped, times out or passes a limit.
  EndedRule:
    Type: AWS::Events::Rule
    Properties:
      EventPattern:
        source: [aws.states]
        detail-type: [Step Functions Execution Status Change]
        detail: {stateMachineArn: [!Ref PublishFlow], status: [FAILED, TIMED_OUT, ABORTED]}
      Targets:
        - {Id: queue, Arn: !GetAtt Queue.Arn, DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}}

  Queue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      # Six of the trigger's timeouts and the batching window, as Lambda advises.
      VisibilityTimeout: 190
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 5}

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  QueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref Queue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt Queue.Arn
            Condition:
              ArnEquals:
                aws:SourceArn: [!GetAtt UploadRule.Arn, !GetAtt CrawlRule.Arn, !GetAtt CheckRule.Arn, !GetAtt EndedRule.Arn]

  DeadLettersPolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref DeadLetters]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt DeadLetters.Arn
            Condition:
              ArnEquals:
                aws:SourceArn: [!GetAtt UploadRule.Arn, !GetAtt CrawlRule.Arn, !GetAtt CheckRule.Arn, !GetAtt EndedRule.Arn]

  # Not an event of the function, since SAM would then let it read every queue in the account.
  QueueToTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt Queue.Arn
      FunctionName: !Ref TriggerFunction
      BatchSize: 1000
      MaximumBatchingWindowInSeconds: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: 2}

  TriggerFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: layers, WorkingDirectory: .}
    Properties:
      Description: Turns uploads, schedules and `askbook publish` into runs, and records failures
      CodeUri: functions/trigger
      MemorySize: 512
      Timeout: 30
      LoggingConfig: {LogGroup: !Ref PublishLogs}
      Environment:
        Variables:
          # Spelled out, because the flow refers to this function.
          ASKBOOK_STATE_MACHINE: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-publish
          ASKBOOK_SITE_URL: !Ref SiteUrl
          ASKBOOK_UPLOAD_BASE_URL: !Ref BaseUrl
      Policies:
        - Statement:
            - Effect: Allow
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              Resource: !GetAtt Queue.Arn
            - Effect: Allow
              Action: states:StartExecution
              Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-publish
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem]
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [editions, editions/*, publishes, publishes/*]}}

  # ---- Publishing. Each reader of the work bucket may list it, or S3 would report a missing key as access denied.

  PublishFlow:
    Type: AWS::Serverless::StateMachine
    Properties:
      Name: !Sub ${AWS::StackName}-publish
      DefinitionUri: statemachine/publish.asl.json
      DefinitionSubstitutions:
        Partition: !Ref AWS::Partition
        TriggerFunction: !GetAtt TriggerFunction.Arn
        CleanFunction: !GetAtt CleanFunction.Arn
        ChunkFunction: !GetAtt ChunkFunction.Arn
        EmbedFunction: !GetAtt EmbedFunction.Arn
        UpsertFunction: !GetAtt UpsertFunction.Arn
      Tracing: {Enabled: true}
      Policies:
        - Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource:
                - !GetAtt TriggerFunction.Arn
                - !GetAtt CleanFunction.Arn
                - !GetAtt ChunkFunction.Arn
                - !GetAtt EmbedFunction.Arn
                - !GetAtt UpsertFunction.Arn

  CleanFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: layers, WorkingDirectory: .}
    Properties:
      Description: Crawls or lists the book, and reads its pages
      CodeUri: functions/clean
      MemorySize: !Ref MemorySize
      Timeout: 900
      LoggingConfig: {LogGroup: !Ref PublishLogs}
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:ListBucket
              Resource: [!GetAtt SourceBucket.Arn, !GetAtt WorkBucket.Arn]
            - Effect: Allow
              Action: s3:GetObject
              Resource: [!Sub "${SourceBucket.Arn}/*", !Sub "${WorkBucket.Arn}/editions/*", !Sub "${WorkBucket.Arn}/material/*"]
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: [!Sub "${WorkBucket.Arn}/runs/*", !Sub "${WorkBucket.Arn}/crawl/*"]
            - Effect: Allow
              Action: s3:DeleteObject
              Resource: !Sub ${WorkBucket.Arn}/crawl/*
            - Effect: Allow
              Action: dynamodb:GetItem
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [editions, editions/*, publishes, publishes/*]}}
            - Effect: Allow
              Action: dynamodb:PutItem
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [publishes, publishes/*]}}

  ChunkFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: layers, WorkingDirectory: .}
    Properties:
      Description: Cuts the pages into passages
      CodeUri: functions/chunk
      MemorySize: !Ref MemorySize
      Timeout: 900
      LoggingConfig: {LogGroup: !Ref PublishLogs}
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt WorkBucket.Arn
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: [!Sub "${WorkBucket.Arn}/runs/*", !Sub "${WorkBucket.Arn}/editions/*"]
            - Effect: Allow
              Action: dynamodb:GetItem
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [editions, editions/*, publishes, publishes/*, notes, notes/*]}}
            - Effect: Allow
              Action: dynamodb:PutItem
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [publishes, publishes/*]}}

  EmbedFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: layers, WorkingDirectory: .}
    Properties:
      Description: Transcribes scans, and embeds the passages that the vector cache lacks
      CodeUri: functions/embed
      Layers: [!Ref CohereLayer, !Ref GeminiLayer, !If [UsesOpenAi, !Ref OpenAiLayer, !Ref AWS::NoValue]]
      MemorySize: !FindInMap [Sizes, !Ref MemorySize, Embed]
      Timeout: 900
      LoggingConfig: {LogGroup: !Ref PublishLogs}
      Environment:
        Variables:
          ASKBOOK_OPENAI_MODEL: !Ref OpenAiModel
      Policies:
        - Statement:
            - Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/COHERE_API_KEY
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/GEMINI_API_KEY
                - !If
                  - UsesOpenAi
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/OPENAI_API_KEY
                  - !Ref AWS::NoValue
            - !If [UsesSecret, {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref SecretArn}, !Ref AWS::NoValue]
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt WorkBucket.Arn
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: [!Sub "${WorkBucket.Arn}/vectors/*", !Sub "${WorkBucket.Arn}/editions/*"]
            - Effect: Allow
              Action: s3:GetObject
              Resource: [!Sub "${WorkBucket.Arn}/runs/*/scans/*", !Sub "${WorkBucket.Arn}/runs/*/pictures/*"]
            - Effect: Allow
              Action: s3:DeleteObject
              Resource: !Sub ${WorkBucket.Arn}/vectors/*
            - Effect: Allow
              Action: dynamodb:GetItem
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [editions, editions/*, publishes, publishes/*]}}
            - Effect: Allow
              Action: [dynamodb:PutItem, dynamodb:UpdateItem]
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [publishes, publishes/*, limits]}}

  UpsertFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: layers, WorkingDirectory: .}
    Properties:
      Description: Builds the collection, checks it, and makes it live
      CodeUri: functions/upsert
      # The quality gate embeds and reranks the author's questions.
      Layers: [!Ref CohereLayer, !Ref GeminiLayer, !Ref QdrantLayer, !If [EmbedsWithOpenAi, !Ref OpenAiLayer, !Ref AWS::NoValue]]
      MemorySize: !Ref MemorySize
      EphemeralStorage: {Size: !FindInMap [Sizes, !Ref MemorySize, Disk]}
      Timeout: 900
      LoggingConfig: {LogGroup: !Ref PublishLogs}
      Policies:
        - Statement:
            - Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/COHERE_API_KEY
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/GEMINI_API_KEY
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/QDRANT_*
                - !If
                  - EmbedsWithOpenAi
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/OPENAI_API_KEY
                  - !Ref AWS::NoValue
            - !If [UsesSecret, {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref SecretArn}, !Ref AWS::NoValue]
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt WorkBucket.Arn
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
              Resource: [!Sub "${WorkBucket.Arn}/runs/*", !Sub "${WorkBucket.Arn}/editions/*", !Sub "${WorkBucket.Arn}/vectors/*"]
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem]
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [editions, editions/*, publishes, publishes/*]}}
            - Effect: Allow
              Action: [dynamodb:PutItem, dynamodb:UpdateItem]
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [limits]}}

  # ---- Answering

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings: {ThrottlingRateLimit: !Ref RequestsPerSecond, ThrottlingBurstLimit: 100}
      DefinitionBody:
        openapi: 3.0.1
        info: {title: !Ref AWS::StackName, version: "1"}
        paths: {}
        # Not CorsConfiguration, which drops the other fields when the origins come from a parameter.
        x-amazon-apigateway-cors:
          allowOrigins: !Split [",", !Ref AllowedOrigins]
          allowMethods: [GET, HEAD, POST, DELETE]
          allowHeaders: [content-type, authorization, mcp-protocol-version, mcp-method, mcp-name]
          exposeHeaders: [retry-after]
          maxAge: 7200

  QueryFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: layers, WorkingDirectory: .}
    Properties:
      Description: Serves the HTTP API
      CodeUri: functions/query
      Layers: [!Ref CohereLayer, !Ref GeminiLayer, !Ref QdrantLayer, !If [UsesOpenAi, !Ref OpenAiLayer, !Ref AWS::NoValue]]
      MemorySize: !FindInMap [Sizes, !Ref MemorySize, Query]
      EphemeralStorage: {Size: !If [UsesSnapStart, 512, !FindInMap [Sizes, !Ref MemorySize, Disk]]}
      # Just under the gateway's 30 s.
      Timeout: 29
      LoggingConfig: {LogGroup: !Ref QueryLogs}
      AutoPublishAlias: live
      AutoPublishAliasAllProperties: true
      # Each version that is kept has its own billed snapshot.
      VersionDeletionPolicy: Delete
      SnapStart: {ApplyOn: !If [UsesSnapStart, PublishedVersions, None]}
      Environment:
        Variables:
          ASKBOOK_ALLOWED_ORIGINS: !Ref AllowedOrigins
          ASKBOOK_DAILY_ANSWERS: !Ref DailyAnswers
          ASKBOOK_READER_PER_MINUTE: !Ref ReaderPerMinute
          ASKBOOK_REQUEST_DEADLINE: "25"  # An answer takes up to five calls to the language model.
          ASKBOOK_VERIFIER: !Ref Verifier
          ASKBOOK_JWKS_URL: !Ref JwksUrl
          ASKBOOK_TOKEN_ISSUER: !Ref TokenIssuer
          ASKBOOK_TOKEN_AUDIENCE: !Ref TokenAudience
          ASKBOOK_TOKEN_CLAIMS: !Ref TokenClaims
          ASKBOOK_QUESTION_LOG: !Ref QuestionLog
          ASKBOOK_OPENAI_MODEL: !Ref OpenAiModel
      # No OPTIONS route, so the gateway answers preflights without waking the function.
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/{proxy+}"}}
        Head: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: HEAD, Path: "/{proxy+}"}}
        Post: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: "/{proxy+}"}}
        Delete: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: DELETE, Path: "/{proxy+}"}}
      Policies:
        - Statement:
            - Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/COHERE_API_KEY
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/GEMINI_API_KEY
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/OPENAI_API_KEY
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/ASKBOOK_*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/QDRANT_URL
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/QDRANT_READ_API_KEY
                - !If
                  - QueryOnlyReads
                  - !Ref AWS::NoValue
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/QDRANT_API_KEY
            - !If [UsesSecret, {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref SecretArn}, !Ref AWS::NoValue]
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt WorkBucket.Arn
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${WorkBucket.Arn}/editions/*
            - Effect: Allow
              Action: dynamodb:GetItem
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [editions, editions/*, signin]}}
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:UpdateItem, dynamodb:DeleteItem]
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [sessions, sessions/*, limits, lti, cache, cache/*, questions, questions/*]}}

  TeachFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: layers, WorkingDirectory: .}
    Properties:
      Description: Serves the instructor's page
      CodeUri: functions/teach
      # The report embeds questions to group them.
      Layers: [!Ref CohereLayer, !Ref GeminiLayer, !If [EmbedsWithOpenAi, !Ref OpenAiLayer, !Ref AWS::NoValue]]
      MemorySize: !FindInMap [Sizes, !Ref MemorySize, Embed]
      Timeout: 29
      LoggingConfig: {LogGroup: !Ref QueryLogs}
      Environment:
        Variables:
          ASKBOOK_TRIGGER_FUNCTION: !Ref TriggerFunction
          ASKBOOK_DAILY_ANSWERS: !Ref DailyAnswers
          ASKBOOK_JWKS_URL: !Ref JwksUrl
          ASKBOOK_TOKEN_ISSUER: !Ref TokenIssuer
          ASKBOOK_TOKEN_AUDIENCE: !Ref TokenAudience
          ASKBOOK_TOKEN_CLAIMS: !Ref TokenClaims
          ASKBOOK_QUESTION_LOG: !Ref QuestionLog
      # The gateway prefers these to the query function's wider routes.
      Events:
        Page: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /teach}}
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/teach/{proxy+}"}}
        Post: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: "/teach/{proxy+}"}}
      Policies:
        - Statement:
            - Effect: Allow
              Action: ssm:GetParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/COHERE_API_KEY
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/GEMINI_API_KEY
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/ASKBOOK_TOKEN_SECRET
                - !If
                  - EmbedsWithOpenAi
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/askbook/${AWS::StackName}/OPENAI_API_KEY
                  - !Ref AWS::NoValue
            - !If [UsesSecret, {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref SecretArn}, !Ref AWS::NoValue]
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !GetAtt TriggerFunction.Arn
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt WorkBucket.Arn
            - Effect: Allow
              Action: s3:GetObject
              Resource: [!Sub "${WorkBucket.Arn}/editions/*", !Sub "${WorkBucket.Arn}/runs/*/notes.json.gz"]
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
              Resource: !Sub ${WorkBucket.Arn}/material/*
            - Effect: Allow
              Action: dynamodb:GetItem
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [editions, editions/*, publishes, publishes/*, limits, signin]}}
            - Effect: Allow
              Action: dynamodb:Query
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [questions, questions/*]}}
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem]
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [material, material/*, notes, notes/*]}}

  # ---- Publishing from GitHub

  GitHubProvider:
    Type: AWS::IAM::OIDCProvider
    Condition: NeedsGitHubProvider
    # Other roles in the account may come to trust it. LanguageExtensions rejects RetainExceptOnCreate.
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      Url: https://token.actions.githubusercontent.com
      ClientIdList: [sts.amazonaws.com]

  PublisherRole:
    Type: AWS::IAM::Role
    Condition: TrustsGitHub
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRoleWithWebIdentity
            Principal:
              Federated: !If
                - NeedsGitHubProvider
                - !Ref GitHubProvider
                - !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:oidc-provider/token.actions.githubusercontent.com
            Condition:
              StringEquals: {token.actions.githubusercontent.com:aud: sts.amazonaws.com}
              StringLike: {token.actions.githubusercontent.com:sub: !Ref GitHubSubject}
      Policies:
        - PolicyName: publish
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: cloudformation:DescribeStacks
                Resource: !Ref AWS::StackId
              - Effect: Allow
                Action: lambda:GetFunctionConfiguration
                Resource: !GetAtt QueryFunction.Arn
              - Effect: Allow
                Action: s3:PutObject
                Resource: !Sub ${WorkBucket.Arn}/runs/uploads/*
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !GetAtt WorkBucket.Arn
              - Effect: Allow
                Action: s3:GetObject
                Resource: !Sub ${WorkBucket.Arn}/runs/*/notes.json.gz
              - Effect: Allow
                Action: lambda:InvokeFunction
                Resource: !GetAtt TriggerFunction.Arn
              - Effect: Allow
                Action: dynamodb:GetItem
                Resource: !GetAtt Table.Arn
                Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [editions, editions/*, publishes, publishes/*]}}

  # ---- Watching

  PublishLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogDays}

  QueryLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogDays}

  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: SendsAlarms
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

  PublishFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub A publish or the daily check failed. Run `askbook status --stack ${AWS::StackName}`.
      Metrics:
        - {Id: ended, Expression: "FILL(failed, 0) + FILL(late, 0)"}
        - Id: failed
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/States, MetricName: ExecutionsFailed, Dimensions: [{Name: StateMachineArn, Value: !Ref PublishFlow}]}
            Period: 300
            Stat: Sum
        - Id: late
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/States, MetricName: ExecutionsTimedOut, Dimensions: [{Name: StateMachineArn, Value: !Ref PublishFlow}]}
            Period: 300
            Stat: Sum
      # A count can arrive after its period has been judged, so look at three.
      EvaluationPeriods: 3
      DatapointsToAlarm: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A request to publish could not be handled, so the live edition may be out of date.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  ServerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub Readers are getting 5xx replies. Run `askbook doctor --stack ${AWS::StackName}`.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref Api}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  # The function's own measure of answers. The gateway's would be diluted by requests for the widget.
  SlowAnswersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The 95th percentile of answers is over 10 s. The dashboard shows which step is slow.
      Namespace: askbook
      MetricName: Latency
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      ExtendedStatistic: p95
      Period: 300
      EvaluationPeriods: 3
      DatapointsToAlarm: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 10000
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardBody: !Sub |
        {"start": "-P1D", "widgets": [
          {"type": "alarm", "width": 24, "height": 2, "properties": {"alarms": [
            "${PublishFailedAlarm.Arn}", "${DeadLettersAlarm.Arn}", "${ServerErrorsAlarm.Arn}", "${SlowAnswersAlarm.Arn}"]}},
          {"type": "metric", "width": 8, "properties": {"title": "Answers", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
            ["askbook", "Answered", "service", "${AWS::StackName}"], [".", "Quoted", ".", "."], [".", "NotFound", ".", "."],
            [".", "Cached", ".", "."], [".", "Degraded", ".", "."]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Time, p95", "region": "${AWS::Region}", "stat": "p95", "metrics": [
            ["askbook", "Latency", "service", "${AWS::StackName}"], [".", "EmbedTime", ".", "."], [".", "SearchTime", ".", "."],
            [".", "RerankTime", ".", "."], [".", "GenerateTime", ".", "."]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Requests", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
            ["AWS/ApiGateway", "Count", "ApiId", "${Api}"], [".", "4xx", ".", "."], [".", "5xx", ".", "."],
            ["AWS/Lambda", "Throttles", "FunctionName", "${QueryFunction}"]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Tokens and cost (USD)", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
            ["askbook", "InputTokens", "service", "${AWS::StackName}"], [".", "OutputTokens", ".", "."],
            [".", "Cost", ".", ".", {"yAxis": "right"}]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Citations and claims (%)", "region": "${AWS::Region}", "stat": "Average", "metrics": [
            ["askbook", "ValidCitations", "service", "${AWS::StackName}"], [".", "ClaimsSupported", ".", "."],
            [".", "ClaimsRecited", ".", "."], [".", "ClaimsDropped", ".", "."]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Publishing", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
            ["askbook", "Published", "service", "${AWS::StackName}"], [".", "Rebuilt", ".", "."],
            ["AWS/States", "ExecutionsFailed", "StateMachineArn", "${PublishFlow}"], [".", "ExecutionsTimedOut", ".", "."]]}}
        ]}

Outputs:
  StackVersion:
    Description: Checked by `askbook publish`, which refuses an older stack
    Value: "3"
  ApiUrl:
    Description: The HTTP API
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  ChatUrl:
    Description: The assistant beside the book, for readers who have no site to open
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/chat
  WidgetTag:
    Description: Paste this into the book's pages
    Value: !Sub <script src="https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/widget.js" defer></script>
  KeysPath:
    Description: Store GEMINI_API_KEY, and any other key, under this SSM path
    Value: !Sub /askbook/${AWS::StackName}
  SourceBucket:
    Description: Sync a book to book/ or books/ID/, or copy its zip to uploads/ or books/ID.zip
    Value: !Ref SourceBucket
  WorkBucket:
    Description: Editions, the vector cache, and what instructors have uploaded
    Value: !Ref WorkBucket
  Table:
    Description: The edition pointer, sessions, limits and the question log
    Value: !Ref Table
  TriggerFunction:
    Description: Called by `askbook publish`
    Value: !Ref TriggerFunction
  QueryFunction:
    Description: Holds the settings that `--stack` uses
    Value: !Ref QueryFunction
  PublishFlow:
    Description: The state machine
    Value: !Ref PublishFlow
  DeadLetters:
    Description: Requests to publish that could not be handled
    Value: !Ref DeadLetters
  DeadLettersArn:
    Description: With QueueArn, for sending those requests back
    Value: !GetAtt DeadLetters.Arn
  QueueArn:
    Description: The queue of requests to publish
    Value: !GetAtt Queue.Arn
  Dashboard:
    Description: The CloudWatch dashboard
    Value: !Sub https://console.aws.amazon.com/cloudwatch/home?region=${AWS::Region}#dashboards:name=${Dashboard}
  PublisherRoleArn:
    Condition: TrustsGitHub
    Description: The role for the GitHub Action
    Value: !GetAtt PublisherRole.Arn
