import { eng } from 'stopword';

const list = (words: string): string[] => words.trim().split(/\s+/);

/** Words that name no subject: grammar, small talk and the way requests are put. */
export const FILLER: ReadonlySet<string> = new Set([
  ...eng,
  ...list(`
  above actually again against ago ahead almost alone along already although always anybody anyone
  anything anyway anywhere aren around away back became become behind below beside besides best
  better bit cannot comes coming cool couldn couple didn does doesn doing don done down during
  either else enough especially etc even ever every everybody everyone everything everywhere exactly
  far few fine five four further gave gets getting give given gives giving go goes going gone gonna
  good great guess hadn hasn haven having hello hers hey hi hmm however idea ideas indeed inside
  instead isn its itself just keep keeps kept kind kinda knew know least less let lets likely little
  ll look looked looking looks lot lots made makes making may maybe mean means meant mine myself
  near need needed needs neither nice no nobody none nope nor not nothing off often oh ok okay once
  one ones onto others otherwise ought ours own per perfect perhaps please pls possible probably put
  puts quite rather re really right say saying says see seem seems seen several shall she shouldn
  six so somebody somehow someone something sometimes somewhere soon sorry sounds stuff sure takes
  taking tell ten thank thanks theirs themselves thing things think though thought three thus today
  together told tomorrow took tried try trying twice two unless until upon us use used uses using ve
  via want wanted wants wasn ways went weren whatever when whenever whether whole whom whose why
  will within without won wouldn yeah yep yes yesterday yet yours yourself
`),
]);

/** Words that turn up in tasks on any subject, and so count for little. */
export const GENERIC: readonly string[] = list(`
  able add allow answer app application apply ask available bad basic begin big break bring broken
  build call case change check clean code common continue correct create current day default define
  delete different directory doc document drop easy edit enable end example exist explain feature
  file find finish first fix folder follow full function general guide guideline handle happen help
  hour implement include index information introduction issue item large last late later leave left
  line list long main minute miss month move name new next note number old open overview part pass
  people pick place point problem project provide question read readme ready real reason reference
  remove rename replace result return run second send set short show simple small src start step
  stop support switch task team text time turn understand update usage user value wait week word
  work write wrong year
  amend branch commit diff merge pr push rebase revert squash stash undo
  analyze codebase detail explore focus investigate modify path relevant report search summarize
  summary thorough thoroughly
  文件 添加 修改 创建 删除 问题 项目 使用 追加 変更 修正 作成 削除 確認 ファイル 파일 추가 수정 변경
`);

/** Words that can be a subject, but are said too often for such a keyword to pick a document. */
export const COMMON: readonly string[] = list(`
  access account action active address agent array base block body book box browser bug button
  card class clear click client close color command comment component config configuration content
  context control copy core count cover data date debug design dev development display door draft
  element empty entry error event export fail failure field filter flag flow form format frame free
  front game group head header history home hook icon id image import input install job key
  label language layer layout level library light limit link load local lock log loop manage map
  mark match memory menu message method mode model module object option order output package page
  parent pattern performance plan play plugin post power practice print process product program
  property quality range rate record release request resource response rest review role root row
  rule save scale scope screen script section select server service setting setup share sign site
  size skill slow sort source space speed split stack stage standard state status store string
  structure style sync system tab table tag target template test title tool top track tree type unit
  variable version view watch web window
`);

/** Beginnings of words that the stemmer would confuse with others, as customer with custom. */
export const FALSE_FRIENDS =
  /^(?:customer|authori(?=[sz])|production|setting|general|generic|organi(?=[sz]at)|locali(?=[sz])|locale|serializ|positive|important|accessib|responsive|container|controller|provider|transition|international|community|animal|https|news|ios)/;

/** Names that folders have for their place in a layout, and not for a subject. */
export const LAYOUT: readonly string[] = list(`
  common context convention doc document example general guide guideline misc note
  overview pattern practice reference rule shared src standard topic
`);

/** Names that files and folders have in any project. */
export const CODE_LAYOUT: readonly string[] = list(`
  __init__ __tests__ app apps base bin build cmd common config constants context core dist doc docs
  env example examples helper helpers index internal java lib libs main mod node_modules package
  packages patterns pkg readme shared skill source spec src test tests tsconfig types util utils
`);

/**
 * Each line is a subject's names, then after `<` the words that point to it. All are stemmed, so
 * one form of a word is enough.
 */
export const SUBJECTS = `
authentication auth authn < login logout signin signup password jwt oauth sso oidc credential bearer 401 mfa 2fa
authorization auth authz permission < role rbac acl admin forbidden 403
database db < sql postgres postgresql mysql sqlite mongo mongodb prisma orm column migration transaction
test < spec jest vitest mocha pytest cypress playwright mock stub fixture coverage tdd e2e assert flaky
error exception < throw thrown catch crash 500 stacktrace failure
log logger < winston pino syslog
performance perf < slow slower fast faster latency speed optimize sluggish bottleneck throughput benchmark
security < vulnerability xss csrf injection secret sanitize pentest cve exploit leak attack owasp
deploy deployment < production staging rollout rollback kubernetes k8s helm terraform docker heroku vercel
kubernetes k8s < pod helm kubectl
docker < dockerfile container
serverless < lambda
ci < pipeline jenkins circleci github workflow gitlab travis
git < commit branch rebase merge squash pr
api < endpoint graphql openapi swagger
route router < url endpoint redirect
style css < scss sass tailwind stylesheet color padding margin
frontend ui < react vue svelte button modal navbar
accessibility a11y < aria wcag screenreader
internationalization i18n localization l10n < locale translation
configuration config < setting env
validation < zod joi yup invalid
cache < redis ttl memoize
queue < job worker kafka rabbitmq sqs
payment billing < stripe invoice refund checkout
email mail < smtp
monitoring observability telemetry < metric tracing prometheus grafana datadog sentry opentelemetry
release < changelog semver publish
version < semver bump
dependency dep < lockfile
bundle bundler < webpack esbuild rollup vite
lint linter < eslint prettier biome
typescript ts < tsconfig tsc
animation < fade transition keyframe
image img picture < png jpg jpeg webp svg photo
browser < chrome firefox safari spa
tls ssl https < certificate
asynchronous async < await promise callback
architecture < layer monorepo microservice
secret credential < token password apikey vault
documentation doc < readme jsdoc docstring adr comment
naming < rename camelcase pascalcase kebab snake
format formatter < indent prettier whitespace semicolon
install < download cdn setup
keyboard shortcut keybinding hotkey < ctrl cmd keystroke
notification notify < alert ping toast
privacy < gdpr pii consent
troubleshoot debug < hang stuck breakpoint
contribute < fork upstream
concurrency parallel < thread race deadlock mutex
retry < backoff reconnect
timeout < hang deadline
pagination paging < cursor offset
compression < gzip brotli deflate zstd
encryption crypto < decrypt aes cipher
hash < sha256 md5 bcrypt checksum digest
upload < multipart attachment
schedule < cron nightly hourly
cli < flag argv terminal
type < generic interface mypy
state store < redux zustand reducer
form < input textarea dropdown checkbox
responsive < mobile viewport breakpoint resize tablet
layout < flexbox grid gap spacing align
font typography < typeface bold italic
color colour < hex rgb palette red green blue grey gray
theme < dark palette
audio sound < music mp3 volume voiceover microphone
video < mp4 webm playback
caption subtitle < srt vtt
date datetime < timezone utc timestamp
proxy < nginx socks
storage persistence < localstorage indexeddb s3
event < listener emit click subscribe
mock < stub spy fake
refactor < duplicate simplify
review < approve
license licence < mit gpl copyright
deprecate < obsolete legacy
csharp dotnet < cs nuget linq
rust < rs cargo
java < maven gradle spring
ruby < rb rails gem
react < jsx tsx usestate useeffect
`;
