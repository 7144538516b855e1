import { Injectable } from '@nestjs/common';
import { Runtime } from '../platform/runtime.js';
import { StreamRepository } from '../platform/store/stream-repository.js';
import { type ScheduleEvent, scheduleKind, type ScheduleState } from './engine/schedule.js';

@Injectable()
export class ScheduleRepository extends StreamRepository<ScheduleState, ScheduleEvent> {
  constructor(runtime: Runtime) {
    super(scheduleKind, runtime);
  }
}
