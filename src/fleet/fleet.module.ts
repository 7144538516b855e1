import { Module } from '@nestjs/common';
import { Clusters } from '../clusters/clusters.js';
import { UpgradeJournal } from '../upgrades/upgrade-journal.js';
import { ClustersController } from './clusters.controller.js';
import { Fleet } from './fleet.js';

@Module({
  controllers: [ClustersController],
  providers: [
    {
      provide: Fleet,
      inject: [Clusters, UpgradeJournal],
      useFactory: (clusters: Clusters, journal: UpgradeJournal) => new Fleet(clusters, journal),
    },
  ],
})
export class FleetModule {}
