import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { type LoginOptions, loginOptionsSchema } from '../contract/login.js';
import { Route } from '../platform/http/route.js';
import { Runtime } from '../platform/runtime.js';
import { configuredSso } from './oidc.js';

@ApiTags('access')
@Controller('v1')
export class LoginController {
  private readonly options: LoginOptions;

  constructor({ config }: Runtime) {
    this.options = { sso: configuredSso(config) };
  }

  @Get('login')
  @Route({
    summary: 'Where the console and the CLI sign in',
    details: "It shows the `issuer`, `audience`, `clientId`, `scopes` and `prompt` of the config file's `oidc`.",
    access: 'public',
    answer: loginOptionsSchema,
  })
  login(): LoginOptions {
    return this.options;
  }
}
