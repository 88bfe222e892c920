import { tmpdir } from 'node:os';
import { type Environments, networkOf } from './environment.js';
import { Memo } from './memo.js';
import { type Run, Site, type SiteDescription } from './site.js';

const GH_LIMIT_MS = 3000;
/** gh would print an enterprise token from these for any host that it is asked about. */
const TOKEN_VARIABLE = /^(GH|GITHUB)_(ENTERPRISE_)?TOKEN$/i;

/** What lasts for a session: each site's state, and the logins that `gh` holds. */
export class Connections {
  private readonly sites = new Map<string, Site>();
  private readonly logins = new Memo<string | undefined>(60_000);

  /** A changed `credential` or network gets a fresh start. */
  open(description: SiteDescription, credential: string | undefined, environments: Environments): Site {
    const network = networkOf(environments);
    const key = JSON.stringify([description, credential, network]);
    const site = this.sites.get(key) ?? new Site(description, network);
    this.sites.set(key, site);
    return site;
  }

  /** The token that `gh auth login` stored for exactly this host. */
  loginAt(host: string, { userEnv }: Environments, { deadline, signal }: Run): Promise<string | undefined> {
    return this.logins.get(host, async () => {
      const { runCommand } = await import('@prebrief/kit/process');
      const { exitCode, stdout } = await runCommand({
        file: 'gh',
        args: ['auth', 'token', '--hostname', host],
        // Windows looks for a program in the current folder first, so that must not be the project.
        cwd: tmpdir(),
        env: Object.fromEntries(Object.entries(userEnv).filter(([name]) => !TOKEN_VARIABLE.test(name))),
        deadline: Math.min(deadline, Date.now() + GH_LIMIT_MS),
        signal,
      });
      return exitCode === 0 ? /^[!-~]+$/.exec(stdout.toString().trim())?.[0] : undefined;
    });
  }

  close(): void {
    for (const site of this.sites.values()) site.close();
  }
}
