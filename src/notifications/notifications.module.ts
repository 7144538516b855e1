import { Module } from '@nestjs/common';
import { NotificationsService } from './notifications.service.js';
import { NotificationOutbox } from './outbox.js';

@Module({ providers: [NotificationOutbox, NotificationsService], exports: [NotificationOutbox, NotificationsService] })
export class NotificationsModule {}
